/*
 * textfile.c
 *		Recognizing a file's format and encoding, and converting it to UTF-8.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"

#include "core/compat.h"
#include "core/errors.h"
#include "core/textfile.h"

/* No Western word has more accented letters in a row; other scripts' words do. */
#define MAX_ACCENTS_IN_A_ROW 3

/* What people pass by mistake, by its first bytes. */
static const struct
{
	const char *signature;
	const char *format;
} other_formats[] = {
	{"PK\x03\x04", "a zip archive or a workbook"},
	{"\xD0\xCF\x11\xE0", "an Excel workbook"},
	{"%PDF-", "a PDF document"},
	{"PAR1\x15", "a Parquet file"},
	{"BZh91AY", "compressed with bzip2"},
	{"\xFD\x37zXZ", "compressed with xz"},
	{"\x28\xB5\x2F\xFD", "compressed with zstd"},
	{"\x1F\x8B", "compressed twice"},
};

static void
refuse_other_formats(Span file, const char *name)
{
	for (int i = 0; i < lengthof(other_formats); i++)
		if (span_starts_with(file, other_formats[i].signature))
			ereport(ERROR, errcode(ERRCODE_STAY_BAD_FILE),
					errmsg("%s file is %s", name, other_formats[i].format),
					errhint("Pass it as text, plain or compressed with gzip."));
}

static int
line_at(Span text, const char *place)
{
	int line = 1;

	for (const char *p = text.start; p < place; p++)
		line += *p == '\n';
	return line;
}

static void
refuse_encoding(const char *name, const char *detail)
{
	ereport(ERROR, errcode(ERRCODE_STAY_BAD_FILE),
			errmsg("%s file is not text in UTF-8, UTF-16 or Windows-1252", name),
			errdetail_internal("%s", detail), errhint("Save it as UTF-8."));
}

/* Without a byte order mark, the zeros beside ASCII letters give UTF-16 away. */
static bool
is_utf16(Span file, bool *big_endian)
{
	const char *p = file.start;

	*big_endian = span_starts_with(file, "\xFE\xFF");
	if (*big_endian || span_starts_with(file, "\xFF\xFE"))
		return true;
	if (span_length(file) < 4)
		return false;
	*big_endian = !p[0] && p[1] && !p[2] && p[3];
	return *big_endian || (p[0] && !p[1] && p[2] && !p[3]);
}

/* The next code unit, or 0 if there is no whole one. */
static pg_wchar
take_utf16_unit(Span *file, bool big_endian)
{
	const unsigned char *p = (const unsigned char *) file->start;

	if (span_length(*file) < 2)
		return 0;
	file->start += 2;
	return big_endian ? p[0] << 8 | p[1] : p[1] << 8 | p[0];
}

static Span
from_utf16(Span file, bool big_endian, const char *name)
{
	/* Two bytes become at most three. */
	char *output =
		MemoryContextAllocHuge(CurrentMemoryContext, span_length(file) / 2 * 3);
	Span text = {output, output};

	while (!span_is_empty(file))
	{
		pg_wchar code = take_utf16_unit(&file, big_endian);

		CHECK_FOR_INTERRUPTS();
		if (is_utf16_surrogate_first(code))
		{
			pg_wchar second = take_utf16_unit(&file, big_endian);

			if (is_utf16_surrogate_second(second))
				code = surrogate_pair_to_codepoint(code, second);
		}
		if (code == 0 || is_utf16_surrogate_first(code) ||
			is_utf16_surrogate_second(code))
			refuse_encoding(name, psprintf("It starts as UTF-16, but line %d is not.",
										   line_at(text, output)));
		unicode_to_utf8(code, (unsigned char *) output);
		output += pg_utf_mblen((unsigned char *) output);
	}
	text.end = output;
	return text;
}

/*
 * Nearly any bytes are valid Windows-1252, so ask for more: that none of them
 * make a UTF-8 character, and that accents are as sparse as in Western text.
 */
static bool
looks_like_windows_1252(Span file)
{
	int accents = 0;

	for (const char *p = file.start; p < file.end; p++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!IS_HIGHBIT_SET(*p))
			accents = 0;
		else if (strchr("\x81\x8D\x8F\x90\x9D", *p) != NULL ||
				 pg_encoding_verifymbchar(PG_UTF8, p, file.end - p) > 0 ||
				 ((unsigned char) *p >= 0xC0 && ++accents > MAX_ACCENTS_IN_A_ROW))
			return false;
	}
	return true;
}

static Span
from_single_bytes(Span file, const char *name)
{
	const char *invalid =
		file.start + pg_encoding_verifymbstr(PG_UTF8, file.start, span_length(file));
	const char *zero;
	char *text;

	if (invalid == file.end)
		return file;

	zero = memchr(file.start, '\0', span_length(file));
	if (zero != NULL)
		refuse_encoding(name,
						psprintf("Line %d has a zero byte.", line_at(file, zero)));
	if (!looks_like_windows_1252(file))
		refuse_encoding(
			name, psprintf("Line %d has the byte 0x%02X, which is not valid UTF-8.",
						   line_at(file, invalid), (unsigned char) *invalid));

	ereport(NOTICE,
			errmsg("%s file is not UTF-8, so it is read as Windows-1252", name));
	text = (char *) pg_do_encoding_conversion(
		(unsigned char *) unconstify(char *, file.start), span_length(file), PG_WIN1252,
		PG_UTF8);
	return (Span){text, text + strlen(text)};
}

/* The text of a bytea: valid UTF-8, with no zero byte and no byte order mark. */
Span
textfile_read(Datum file, const char *name)
{
	bytea *bytes;
	Span text;
	bool big_endian;

	if (toast_raw_datum_size(file) - VARHDRSZ > MAX_FILE_MB * MEGABYTE)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s file is larger than %d MB", name, MAX_FILE_MB),
				errhint("Compress it with gzip, or split it and import each part."));

	bytes = DatumGetByteaPP(file);
	text.start = VARDATA_ANY(bytes);
	text.end = text.start + VARSIZE_ANY_EXHDR(bytes);

	if (is_gzip(text))
		text = gunzip(text, name, "gzip");
	else
		unzip(&text, name);
	refuse_other_formats(text, name);

	if (is_utf16(text, &big_endian))
		text = from_utf16(text, big_endian, name);
	else
		text = from_single_bytes(text, name);
	span_take(&text, UTF8_BOM);
	return text;
}
