package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.OverloadedException;
import dev.coppice.TaskCancelledException;
import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import okhttp3.Call;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;
import okio.Timeout;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Covers the calls of an OkHttp client. It is the last interceptor, so each attempt of the application's is one.
 *
 * @param carried whether a call on a library's thread is that of the {@link CarriedCaller}. It is only for a model's
 *     stream, since another call there may be shared, or be meant to outlive its caller.
 */
record OkHttpCalls(Supplier<ClientPolicies> policies, boolean carried) implements Interceptor {

    /** It sees each request that is sent, and what it adds is not copied to a redirect. */
    private static final Interceptor CONTEXT = chain -> chain.proceed(
            Sending.current() != null && Sending.contextFor(chain.request().url().uri()) instanceof String context
                    ? chain.request().newBuilder().header(CallContext.HEADER, context).build() : chain.request());

    OkHttpClient cover(OkHttpClient client) {
        OkHttpClient.Builder builder = client.newBuilder();
        builder.interceptors().removeIf(OkHttpCalls.class::isInstance);
        builder.networkInterceptors().remove(CONTEXT);
        return builder.addInterceptor(this).addNetworkInterceptor(CONTEXT).build();
    }

    @Override
    public Response intercept(Chain chain) throws IOException {
        String tag = chain.request().header(CarriedCaller.HEADER);
        Request request =
                tag == null ? chain.request() : chain.request().newBuilder().removeHeader(CarriedCaller.HEADER).build();
        if (AdaptedRequest.beingSent() instanceof AdaptedRequest feign && !(feign instanceof Exchange)) {
            feign.abortWith(chain.call()::cancel);
            Exchange beneath = new Exchange(chain, request); // So that an authenticator's call is one of its own.
            ClientHttpResponse _ = beneath.execute();
            return requireNonNull(beneath.last);
        }
        Caller caller = tag != null ? CarriedCaller.ofTag(tag) : carried ? CarriedCaller.find() : Caller.current();
        Exchange exchange = new Exchange(chain, request);
        CallPolicy policy = policyOf(exchange);
        if ((caller == null && policy.limit() == null) || request.header(HttpHeaders.UPGRADE) != null) {
            return chain.proceed(request);
        }
        exchange.abortWith(chain.call()::cancel);
        Steps steps = new Steps(chain.call(), Caller.current() == null ? caller : null);
        return steps.run(() -> {
            ClientHttpResponse received = exchange.run(policy);
            InputStream body = AdaptedResponse.bodyOf(received);
            if (!(exchange.last instanceof Response response)) {
                return replay(request, received, body.readAllBytes());
            }
            ResponseBody own = requireNonNull(response.body());
            return response.newBuilder().body(ResponseBody.create(
                    Okio.buffer(new BodySource(body, own, steps)), own.contentType(), own.contentLength())).build();
        });
    }

    private static Response replay(Request request, ClientHttpResponse earlier, byte[] body) throws IOException {
        Headers.Builder fields = new Headers.Builder();
        earlier.getHeaders().forEach((name, values) -> values.forEach(value -> fields.addUnsafeNonAscii(name, value)));
        okhttp3.MediaType type =
                fields.get(HttpHeaders.CONTENT_TYPE) instanceof String given ? okhttp3.MediaType.parse(given) : null;
        return new Response.Builder().request(request).protocol(Protocol.HTTP_1_1).code(earlier.getStatusCode().value())
                .message(earlier.getStatusText()).headers(fields.build()).body(ResponseBody.create(body, type)).build();
    }

    /** An authenticator's call to the same host goes on the permit of the call that it is for. */
    private CallPolicy policyOf(Exchange exchange) {
        CallPolicy policy = policies.get().of(exchange.getURI(), null);
        return AdaptedRequest.beingSent() instanceof AdaptedRequest outer
                && policies.get().limitOf(outer.getURI()) == policy.limit() ? policy.withoutLimit() : policy;
    }

    /**
     * Runs the steps of one call that may wait.
     *
     * @param origin whom they are for, if the call is on a thread of the library's
     */
    private record Steps(Call call, @Nullable Caller origin) {

        <T> T run(Body<T, IOException> step) throws IOException {
            if (Caller.current() != null) {
                return step.call();
            }
            try {
                return origin == null ? step.call() : origin.<T, IOException>callOnItsBehalf(false, step);
            } catch (OverloadedException | TaskCancelledException stopped) {
                call.cancel();
                throw new IOException(stopped.getMessage(), stopped); // A callback would hear of nothing else.
            }
        }
    }

    private static final class Exchange extends AdaptedRequest {

        @Nullable Response last;
        private final Chain chain;
        private final Request request;

        Exchange(Chain chain, Request request) {
            super(request.method(), request.url().uri());
            this.chain = chain;
            this.request = request;
        }

        @Override
        ClientHttpResponse send() throws IOException {
            if (request.body() instanceof RequestBody body && body.isOneShot()) {
                RetryGuard.forbidRetries();
            }
            Response response = chain.proceed(request);
            last = response;
            return new AdaptedResponse(response.code(), response.message(),
                    () -> headersOf(response.headers().toMultimap()),
                    requireNonNull(response.body()).byteStream(), response);
        }

        @Override
        byte @Nullable [] content() {
            Buffer copy = new Buffer();
            try {
                if (request.body() instanceof RequestBody body) {
                    if (body.isOneShot() || body.isDuplex() || body.contentLength() < 0
                            || body.contentLength() > CallIdentity.MAX_COMPARED_BYTES) {
                        return null;
                    }
                    body.writeTo(copy);
                }
                return copy.readByteArray();
            } catch (IOException unreadable) {
                return null;
            }
        }

        @Override
        public HttpHeaders getHeaders() {
            return headersOf(request.headers().toMultimap());
        }
    }

    private static final class BodySource extends ForwardingSource {

        private final ResponseBody own;
        private final Steps steps;
        private volatile boolean reading;

        BodySource(InputStream body, ResponseBody own, Steps steps) {
            super(Okio.source(body));
            this.own = own;
            this.steps = steps;
        }

        @Override
        public long read(Buffer sink, long bytes) throws IOException {
            reading = true;
            try {
                return steps.run(() -> super.read(sink, bytes));
            } catch (IOException failure) {
                if (steps.call.isCanceled()) {
                    super.close();
                }
                throw failure;
            } finally {
                reading = false;
            }
        }

        /** An SDK closes a stream from another thread, and then waits for its reader. */
        @Override
        public void close() throws IOException {
            if (reading) {
                steps.call.cancel();
            }
            super.close();
        }

        @Override
        public Timeout timeout() {
            return own.source().timeout();
        }
    }
}
