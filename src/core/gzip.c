/*
 * gzip.c
 *		Decompressing a file, within a limit.
 */
#include "postgres.h"

#define ZLIB_CONST
#include <zlib.h>

#include "miscadmin.h"

#include "core/errors.h"
#include "core/textfile.h"

/* How much is inflated between checks for interrupts and for the limit. */
#define CHUNK_BYTES 65536

/* Added to the window's bits, it tells zlib to expect gzip's wrapper. */
#define GZIP_WRAPPER 16

/* With its memory from palloc, zlib leaks nothing when an error passes by. */
static voidpf
zlib_allocate(voidpf opaque, uInt items, uInt size)
{
	return palloc((Size) items * size);
}

static void
zlib_free(voidpf opaque, voidpf address)
{
	pfree(address);
}

bool
is_gzip(Span file)
{
	return span_starts_with(file, "\x1F\x8B");
}

/* Does another member follow?  As for gzip itself, padding with zeros is none. */
static bool
another_member(z_stream *stream)
{
	while (stream->avail_in > 0 && *stream->next_in == 0)
	{
		stream->next_in++;
		stream->avail_in--;
	}
	return stream->avail_in > 0;
}

/* Inflates every member, into output unless that is NULL, and returns the size. */
static size_t
inflate_members(Span file, const char *name, const char *format, char *output)
{
	z_stream stream = {.next_in = (const Bytef *) file.start,
					   .avail_in = span_length(file),
					   .zalloc = zlib_allocate,
					   .zfree = zlib_free};
	Bytef *chunk = palloc(CHUNK_BYTES);
	size_t size = 0;
	int status = inflateInit2(&stream, MAX_WBITS + GZIP_WRAPPER);

	if (status != Z_OK)
		elog(ERROR, "could not initialize zlib: %s", zError(status));

	while (status == Z_OK)
	{
		size_t produced;

		CHECK_FOR_INTERRUPTS();
		stream.next_out = chunk;
		stream.avail_out = CHUNK_BYTES;
		status = inflate(&stream, Z_NO_FLUSH);
		produced = CHUNK_BYTES - stream.avail_out;

		if (size + produced > MAX_TEXT_MB * MEGABYTE)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("%s file is larger than %d MB when decompressed", name,
						   MAX_TEXT_MB),
					errhint("Split it, and import each part."));
		if (output != NULL)
			memcpy(output + size, chunk, produced);
		size += produced;

		if (status == Z_STREAM_END && another_member(&stream))
			status = inflateReset(&stream);
	}

	if (status == Z_BUF_ERROR)
		ereport(ERROR, errcode(ERRCODE_STAY_BAD_FILE),
				errmsg("%s file ends in the middle of its %s data", name, format),
				errhint("Its download may have been cut short."));
	if (status != Z_STREAM_END)
		ereport(ERROR, errcode(ERRCODE_STAY_BAD_FILE),
				errmsg("%s file has damaged %s data: %s", name, format,
					   stream.msg ? stream.msg : zError(status)));

	inflateEnd(&stream);
	pfree(chunk);
	return size;
}

/*
 * The size in a gzip trailer cannot be trusted, so a first pass measures.  A
 * file that is damaged or too large is then refused before it takes any memory.
 * The format is what messages say that the file was compressed with.
 */
Span
gunzip(Span file, const char *name, const char *format)
{
	size_t size = inflate_members(file, name, format, NULL);
	char *output = palloc(size);

	inflate_members(file, name, format, output);
	return (Span){output, output + size};
}
