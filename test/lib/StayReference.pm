# Makes docs/reference.md.  Calls, views, types and settings come from the catalog, and
# outcomes, SQLSTATEs and limits from the manual's own tables.
package StayReference;

use strict;
use warnings;

use Exporter 'import';
use File::Basename qw(basename);
use IPC::Run;
use StayApi qw(text_of);

our @EXPORT_OK = qw(reference);

# Each section of each page, as its heading, a link to it, and text whose links work from another page.
sub sections
{
	my @sections;
	for my $page (grep { $_ ne 'reference.md' } map { basename $_ } glob 'docs/*.md')
	{
		my $text = text_of("docs/$page") =~ s/^```.*?^```//gmsr =~ s/\]\(#/]($page#/gr;
		my ($title) = $text =~ /\A# (.*)/;
		for (split /^(?=#+ )/m, $text)
		{
			my ($heading) = /\A#+ (.*)/;
			my $anchor = lc $heading =~ s/[^\w -]//gr =~ tr/ /-/r;
			my $link = $heading eq $title ? "[$title]($page)" : "[$title: $heading]($page#$anchor)";
			push @sections, { page => $page, heading => $heading, link => $link, text => $_ };
		}
	}
	return @sections;
}

sub tables_of
{
	my ($section) = @_;
	return $section->{text} =~ /((?:^[|].*\n)+)/gm;
}

# The rows of a section's tables that have such a first column, each as its first two cells.
sub rows_of
{
	my ($section, $column) = @_;
	return map { [/^[|] (.*?) [|] ?(.*?) ?[|]/] } map { split /\n/, s/\A.*\n.*\n//r }
	  grep { /\A[|] `?$column`? [|]/i } tables_of($section);
}

sub outcomes
{
	my (@sections) = @_;
	my @rows;
	for my $section (@sections)
	{
		push @rows, map { "| $_->[0] | $section->{link} | $_->[1] |\n" }
		  grep { $_->[0] =~ /^`/ && $_->[1] ne q{} } rows_of($section, 'outcome');
	}
	return join q{}, "## Outcomes\n\nAn outcome can mean something more exact in each group of calls, so it has a row for each.\n\n",
	  "| Outcome | In | When |\n|---|---|---|\n", sort @rows;
}

sub sqlstates
{
	my (@sections) = @_;
	return join q{}, "## SQLSTATEs\n\nFrom [errors.md](errors.md).\n\n| SQLSTATE | Cause |\n|---|---|\n",
	  sort map { "| $_->[0] | $_->[1] |\n" } map { rows_of($_, 'SQLSTATE') } grep { $_->{page} eq 'errors.md' } @sections;
}

sub limits
{
	my (@sections) = @_;
	my @others = grep { $_->{heading} =~ /^Limits/ && $_->{page} ne 'limits.md' } @sections;
	my $text = "## Limits\n\nThe sizes of inputs, from [limits.md](limits.md).\n\n| Of | Input | Limit |\n|---|---|---|\n";
	for my $section (grep { $_->{page} eq 'limits.md' } @sections)
	{
		$text .= "| $section->{heading} | $_->[0] | $_->[1] |\n" for rows_of($section, 'Input');
	}
	return join q{}, $text, "\nThese pages have further limits:\n\n", map { "- $_->{link}\n" =~ s/: Limits.*?\]/]/r } @others;
}

# Reads a fresh database on a server that preloads stay, and the manual in the current folder.
sub reference
{
	my ($connection) = @_;
	my @sections = sections();

	IPC::Run::run([ qw(psql -XqAt -v ON_ERROR_STOP=1 -f scripts/reference.sql -d), $connection ], '>', \my $catalog)
	  or die "scripts/reference.sql failed\n";
	return join "\n", $catalog, outcomes(@sections), sqlstates(@sections), limits(@sections);
}

1;
