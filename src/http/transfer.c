/*
 * transfer.c
 *		Many requests at once, through libcurl's multi interface.
 *
 * A transfer lives in its caller's memory context, and deleting that frees what
 * libcurl has for it.  The callbacks run inside libcurl, and must not raise errors.
 */
#include "postgres.h"

#include <curl/curl.h>
#include <netdb.h>
#include <signal.h>

#include "catalog/pg_type.h"
#include "utils/guc.h"

#include "core/compat.h"
#include "core/json.h"
#include "http/http.h"

#if LIBCURL_VERSION_NUM < 0x075500
#error "stay needs libcurl 7.85 or later"
#endif

typedef struct Transfer
{
	Request request;
	MemoryContext context;
	MemoryContextCallback cleanup;
	void *owner;
	CURL *easy;
	struct curl_slist *headers;
	char *body;
	size_t length;
	size_t room;
	bool was_sent;
	bool was_refused; /* by the check on addresses */
	bool is_too_large;
} Transfer;

static CURLM *multi;
static char *ca_file;

void
transfers_init(void)
{
	DefineCustomStringVariable(
		"stay.http_ca_file",
		"The certificates that stay's requests trust, if not the system's.", NULL,
		&ca_file, "", PGC_SIGHUP, GUC_SUPERUSER_ONLY, NULL, NULL, NULL);
}

static void
need(bool succeeded)
{
	if (!succeeded)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				errmsg("could not set up an HTTP request"));
}

static size_t
receive(char *data, size_t one, size_t length, void *argument)
{
	Transfer *transfer = argument;

	transfer->is_too_large = transfer->length + length > transfer->request.max_bytes;
	if (transfer->is_too_large)
		return 0;
	if (transfer->length + length > transfer->room)
	{
		char *larger = realloc(transfer->body, 2 * (transfer->length + length));

		if (larger == NULL)
			return 0;
		transfer->body = larger;
		transfer->room = 2 * (transfer->length + length);
	}
	memcpy(transfer->body + transfer->length, data, length);
	transfer->length += length;
	return length;
}

static bool
may_reach(Transfer *transfer, const char *address)
{
	if (transfer->request.allowed == NULL ||
		address_is_allowed(address, transfer->request.allowed))
		return true;
	transfer->was_refused = true;
	return false;
}

/* It sees each address that a name resolves to, before any packet goes there. */
static curl_socket_t
open_socket(void *transfer, curlsocktype purpose, struct curl_sockaddr *peer)
{
	char address[NI_MAXHOST];

	if (getnameinfo(&peer->addr, peer->addrlen, address, sizeof(address), NULL, 0,
					NI_NUMERICHOST) != 0 ||
		!may_reach(transfer, address))
		return CURL_SOCKET_BAD;
	return socket(peer->family, peer->socktype, peer->protocol);
}

/* It sees each request and redirect, also on a connection that another has opened. */
static int
before_sending(void *argument, char *address, char *local, int port, int local_port)
{
	Transfer *transfer = argument;

	if (!may_reach(transfer, address))
		return CURL_PREREQFUNC_ABORT;
	transfer->was_sent = true;
	transfer->was_refused = false;
	return CURL_PREREQFUNC_OK;
}

static void
free_transfer(void *argument)
{
	Transfer *transfer = argument;

	if (transfer->easy)
		curl_multi_remove_handle(multi, transfer->easy);
	curl_easy_cleanup(transfer->easy);
	curl_slist_free_all(transfer->headers);
	free(transfer->body);
}

static void
add_header(Transfer *transfer, const char *header)
{
	struct curl_slist *longer = curl_slist_append(transfer->headers, header);

	need(longer != NULL);
	transfer->headers = longer;
}

#define SET(option, value)                                                             \
	need(curl_easy_setopt(transfer->easy, option, value) == CURLE_OK)

static void
set_request(Transfer *transfer)
{
	const Request *request = &transfer->request;
	Datum *headers;
	int count = 0;

	if (request->headers)
		deconstruct_array(request->headers, TEXTOID, -1, false, TYPALIGN_INT, &headers,
						  NULL, &count);
	for (int i = 0; i < count; i++)
		add_header(transfer, TextDatumGetCString(headers[i]));
	add_header(transfer, "Expect:");

	SET(CURLOPT_URL, request->url);
	SET(CURLOPT_HTTPHEADER, transfer->headers);
	SET(CURLOPT_USERAGENT, "stay");
	SET(CURLOPT_ACCEPT_ENCODING, "");
	if (request->body)
	{
		SET(CURLOPT_POSTFIELDSIZE, (long) VARSIZE_ANY_EXHDR(request->body));
		SET(CURLOPT_POSTFIELDS, VARDATA_ANY(request->body));
	}
	SET(CURLOPT_CUSTOMREQUEST, request->method);
}

/* Only a URL from outside follows redirects.  No proxy is used, since it would hide the
 * address. */
static void
set_limits(Transfer *transfer)
{
	SET(CURLOPT_PROTOCOLS_STR, "http,https");
	SET(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
	SET(CURLOPT_FOLLOWLOCATION, (long) (transfer->request.allowed != NULL));
	SET(CURLOPT_MAXREDIRS, (long) HTTP_MAX_REDIRECTS);
	SET(CURLOPT_PROXY, "");
	SET(CURLOPT_TIMEOUT_MS, (long) Max(transfer->request.timeout_ms, 1));
	SET(CURLOPT_NOSIGNAL, 1L);
	SET(CURLOPT_SSL_VERIFYPEER, 1L);
	SET(CURLOPT_SSL_VERIFYHOST, 2L);
	if (*ca_file)
		SET(CURLOPT_CAINFO, ca_file);

	SET(CURLOPT_WRITEFUNCTION, receive);
	SET(CURLOPT_WRITEDATA, transfer);
	SET(CURLOPT_OPENSOCKETFUNCTION, open_socket);
	SET(CURLOPT_OPENSOCKETDATA, transfer);
	SET(CURLOPT_PREREQFUNCTION, before_sending);
	SET(CURLOPT_PREREQDATA, transfer);
}

/* Nothing is sent until transfers_advance().  The request must last as the context
 * does. */
void
transfer_start(const Request *request, MemoryContext context, void *owner)
{
	Transfer *transfer = MemoryContextAllocZero(context, sizeof(Transfer));

	if (multi == NULL)
	{
		need(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK);
		need((multi = curl_multi_init()) != NULL);
		curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long) HTTP_MAX_TRANSFERS);
	}

	transfer->request = *request;
	transfer->context = context;
	transfer->owner = owner;
	transfer->cleanup = (MemoryContextCallback){free_transfer, transfer};
	MemoryContextRegisterResetCallback(context, &transfer->cleanup);

	need((transfer->easy = curl_easy_init()) != NULL);
	SET(CURLOPT_PRIVATE, transfer);
	set_request(transfer);
	set_limits(transfer);
	need(curl_multi_add_handle(multi, transfer->easy) == CURLM_OK);
}

/* libcurl resolves names in threads, which must not get the server's signals. */
void
transfers_advance(int wait_ms)
{
	sigset_t all, before;
	int running;
	CURLMcode code;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	code = curl_multi_poll(multi, NULL, 0, wait_ms, NULL);
	if (code == CURLM_OK)
		code = curl_multi_perform(multi, &running);
	sigprocmask(SIG_SETMASK, &before, NULL);

	if (code != CURLM_OK)
		elog(ERROR, "libcurl failed: %s", curl_multi_strerror(code));
}

/* libcurl's fuller messages name the host, and these do not. */
static const char *
error_of(const Transfer *transfer, CURLcode code)
{
	if (code == CURLE_OK)
		return NULL;
	if (transfer->is_too_large)
		return "too_large";
	if (transfer->was_refused)
		return "address_not_allowed";
	switch (code)
	{
		case CURLE_OPERATION_TIMEDOUT:
			return "timeout";
		case CURLE_COULDNT_RESOLVE_HOST:
			return "unknown_host";
		case CURLE_COULDNT_CONNECT:
			return "cannot_connect";
		case CURLE_PEER_FAILED_VERIFICATION:
			return "bad_certificate";
		case CURLE_TOO_MANY_REDIRECTS:
			return "too_many_redirects";
		case CURLE_UNSUPPORTED_PROTOCOL:
		case CURLE_URL_MALFORMAT:
			return "bad_url";
		default:
			return curl_easy_strerror(code);
	}
}

static char *
printable(const char *text, bool lower)
{
	char *copy = pstrdup(text);

	for (char *c = copy; *c; c++)
		*c = *c < ' ' || *c > '~' ? '?' : lower ? pg_ascii_tolower(*c) : *c;
	return copy;
}

/* Those of the last response, by their names in lower case. */
static Jsonb *
headers_of(const Transfer *transfer)
{
	struct curl_header *header = NULL;
	JsonbParseState *json = NULL;

	pushJsonbValue(&json, WJB_BEGIN_OBJECT, NULL);
	while ((header = curl_easy_nextheader(transfer->easy, CURLH_HEADER, -1, header)) !=
		   NULL)
		json_add_string(&json, printable(header->name, true),
						printable(header->value, false));
	return JsonbValueToJsonb(pushJsonbValue(&json, WJB_END_OBJECT, NULL));
}

/* The owner of a transfer that has ended, or NULL.  The response is in its context. */
void *
transfer_next_done(Response *response)
{
	int left;
	CURLMsg *message = multi ? curl_multi_info_read(multi, &left) : NULL;
	Transfer *transfer;
	MemoryContext caller;
	long status = 0;

	if (message == NULL)
		return NULL;
	curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
	curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);

	caller = MemoryContextSwitchTo(transfer->context);
	*response = (Response){.status = status,
						   .headers = headers_of(transfer),
						   .body = cstring_to_text_with_len(
							   transfer->body ? transfer->body : "", transfer->length),
						   .error = error_of(transfer, message->data.result),
						   .was_sent = transfer->was_sent};
	MemoryContextSwitchTo(caller);
	return transfer->owner;
}
