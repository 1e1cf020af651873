package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.Body;
import dev.coppice.Limit;
import dev.coppice.OverloadedException;
import dev.coppice.TaskCancelledException;
import dev.coppice.autoconfigure.resilience4j.RetryGuard;
import dev.coppice.spi.Caller;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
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
record OkHttpCalls(Supplier<ClientLimits> limits, boolean carried) implements Interceptor {

    private static final int MAX_COMPARED_BYTES = 1 << 20;

    OkHttpClient cover(OkHttpClient client) {
        OkHttpClient.Builder builder = client.newBuilder();
        builder.interceptors().removeIf(OkHttpCalls.class::isInstance);
        return builder.addInterceptor(this).build();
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
        Limit limit = limitOf(exchange);
        if ((caller == null && limit == null) || request.header(HttpHeaders.UPGRADE) != null) {
            return chain.proceed(request);
        }
        exchange.abortWith(chain.call()::cancel);
        Steps steps = new Steps(chain.call(), Caller.current() == null ? caller : null);
        InputStream body = steps.run(() -> AdaptedResponse.bodyOf(exchange.run(limit)));
        Response response = requireNonNull(exchange.last);
        ResponseBody own = requireNonNull(response.body());
        return response.newBuilder().body(ResponseBody.create(
                Okio.buffer(new BodySource(body, own, steps)), own.contentType(), own.contentLength())).build();
    }

    /** An authenticator's call to the same host goes on the permit of the call that it is for. */
    private @Nullable Limit limitOf(Exchange exchange) {
        Limit limit = limits.get().ofHost(exchange.getURI());
        return AdaptedRequest.beingSent() instanceof AdaptedRequest outer
                && limits.get().ofHost(outer.getURI()) == limit ? null : limit;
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
            return new AdaptedResponse(response.code(), () -> headersOf(response.headers().toMultimap()),
                    requireNonNull(response.body()).byteStream(), response);
        }

        @Override
        byte[] content() {
            Buffer copy = new Buffer();
            try {
                if (request.body() instanceof RequestBody body && !body.isOneShot() && !body.isDuplex()
                        && body.contentLength() >= 0 && body.contentLength() <= MAX_COMPARED_BYTES) {
                    body.writeTo(copy);
                }
            } catch (IOException unreadable) {
                // The address alone then tells.
            }
            return copy.readByteArray();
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
