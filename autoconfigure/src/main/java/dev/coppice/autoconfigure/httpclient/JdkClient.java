package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.propagation.CallContext;
import java.io.Closeable;
import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's client, which sends a {@link CallContext} no further than the first host. It has no hook for a redirect, so
 * a request with that header goes through a twin that follows none, and the client itself takes over from there.
 */
class JdkClient extends HttpClient {

    private static final Map<HttpClient, HttpClient> TWINS = Collections.synchronizedMap(new WeakHashMap<>());

    private final HttpClient client;

    JdkClient(HttpClient client) {
        this.client = client;
    }

    /** A twin would bypass what another class adds. */
    final boolean canCarryAContext() {
        return client.followRedirects() == HttpClient.Redirect.NEVER
                || client.getClass().getModule() == HttpClient.class.getModule();
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> body) {
        if (client.followRedirects() == HttpClient.Redirect.NEVER || !canCarryAContext()
                || request.headers().firstValue(CallContext.HEADER).isEmpty()) {
            return client.sendAsync(request, body);
        }
        CompletableFuture<CompletableFuture<HttpResponse<T>>> second = new CompletableFuture<>();
        // A stage of the JDK's future aborts the first exchange when it is cancelled.
        CompletableFuture<HttpResponse<T>> result = TWINS.computeIfAbsent(client, JdkClient::twinOf)
                .sendAsync(request, head -> next(request, head.statusCode(), head.headers()) == null
                        ? body.apply(head) : HttpResponse.BodySubscribers.<T>replacing(null))
                .thenCompose(first -> {
                    if (!(next(request, first.statusCode(), first.headers()) instanceof HttpRequest redirected)) {
                        return CompletableFuture.completedFuture(first);
                    }
                    CompletableFuture<HttpResponse<T>> sent = client.sendAsync(redirected, body);
                    second.complete(sent);
                    return sent;
                });
        Future<?> _ = result.whenComplete((_, failure) -> {
            if (failure != null) {
                Future<?> _ = second.thenAccept(JdkClient::abandon);
            }
        });
        return result;
    }

    private static void abandon(CompletableFuture<? extends HttpResponse<?>> exchange) {
        exchange.cancel(true);
        closeIfItHasCome(exchange);
    }

    static void closeIfItHasCome(@Nullable Future<? extends HttpResponse<?>> response) {
        if (response != null && response.state() == Future.State.SUCCESS
                && response.resultNow().body() instanceof Closeable body) {
            try {
                body.close();
            } catch (IOException alreadyBroken) {
                // So its connection is closed.
            }
        }
    }

    private @Nullable HttpRequest next(HttpRequest request, int status, java.net.http.HttpHeaders headers) {
        String location = headers.firstValue("Location").orElse(null);
        if (!(Redirection.of(request.uri(), request.method(), status, location) instanceof Redirection redirect)
                || !(redirect.keepsScheme() || "https".equalsIgnoreCase(redirect.to().getScheme())
                        || client.followRedirects() == HttpClient.Redirect.ALWAYS)) {
            return null;
        }
        HttpRequest.Builder next = HttpRequest.newBuilder(request, (name, _) -> redirect.keepsHeader(name));
        return (redirect.keepsBody() ? next : next.GET()).uri(redirect.to()).build();
    }

    private static HttpClient twinOf(HttpClient client) {
        HttpClient.Builder twin = HttpClient.newBuilder().version(client.version()).sslContext(client.sslContext())
                .sslParameters(client.sslParameters());
        client.cookieHandler().ifPresent(twin::cookieHandler);
        client.connectTimeout().ifPresent(twin::connectTimeout);
        client.proxy().ifPresent(twin::proxy);
        client.authenticator().ifPresent(twin::authenticator);
        client.executor().ifPresent(twin::executor);
        return twin.build();
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request, HttpResponse.BodyHandler<T> body, HttpResponse.PushPromiseHandler<T> pushes) {
        return client.sendAsync(request, body, pushes);
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> body)
            throws IOException, InterruptedException {
        return client.send(request, body);
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return client.cookieHandler();
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return client.connectTimeout();
    }

    @Override
    public Redirect followRedirects() {
        return client.followRedirects();
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return client.proxy();
    }

    @Override
    public SSLContext sslContext() {
        return client.sslContext();
    }

    @Override
    public SSLParameters sslParameters() {
        return client.sslParameters();
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return client.authenticator();
    }

    @Override
    public Version version() {
        return client.version();
    }

    @Override
    public Optional<Executor> executor() {
        return client.executor();
    }
}
