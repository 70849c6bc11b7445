-- The second day as SVG, in means of half an hour.
WITH point (series, slot, percent) AS (
    SELECT policy, minute / 30 - 48, 100 * avg(utilization) FROM load WHERE minute / 1440 = 1 GROUP BY 1, 2
    UNION ALL
    SELECT 'arrivals', minute / 30 - 48, 100.0 * sum(length) / 30 / fleet() FROM arrival WHERE minute / 1440 = 1 GROUP BY 2
)
SELECT '<svg xmlns="http://www.w3.org/2000/svg" width="800" height="400" font-family="sans-serif" font-size="13">'
UNION ALL SELECT '<rect width="800" height="400" fill="white"/>'
UNION ALL SELECT '<text x="60" y="24" font-size="15">A simulated day: load as a share of the fleet''s capacity</text>'
UNION ALL SELECT '<rect x="510" y="60" width="30" height="300" fill="#eeeeee"/><text x="525" y="350" text-anchor="middle">outage</text>'
UNION ALL
SELECT format('<path d="M60 %s H780" stroke="#dddddd"/><text x="52" y="%s" text-anchor="end">%s%%</text>', 360 - 2 * p, 364 - 2 * p, p)
FROM generate_series(0, 150, 25) p
UNION ALL
SELECT format('<text x="%s" y="380" text-anchor="middle">%s:00</text>', 60 + 30 * h, h) FROM generate_series(0, 24, 3) h
UNION ALL
SELECT format('<polyline fill="none" stroke="%1$s" stroke-width="2" points="%2$s"/><text x="%3$s" y="48" fill="%1$s">%4$s</text>',
              colour, string_agg(format('%s,%s', 67 + 15 * slot, round(360 - 2 * percent)), ' ' ORDER BY slot), x, label)
FROM point JOIN (VALUES ('arrivals', 'Work arriving', '#888888', 60), ('fifo', 'Busy under FIFO', '#d55e00', 180),
                        ('stay', 'Busy under stay', '#0072b2', 320)) s (series, label, colour, x) USING (series)
GROUP BY colour, x, label
UNION ALL SELECT '</svg>';
