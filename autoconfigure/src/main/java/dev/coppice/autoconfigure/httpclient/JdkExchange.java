package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The JDK's client, for one of Spring's requests. Spring drops a response whose headers come in the instant of an
 * interrupt, and its connection would stay open for good. This keeps hold of it, so that it can be closed.
 */
final class JdkExchange extends HttpClient {

    private static final Field CLIENT = requireNonNull(ReflectionUtils.findField(ClassUtils.resolveClassName(
            "org.springframework.http.client.JdkClientHttpRequest", ClientHttpRequest.class.getClassLoader()),
            "httpClient"));

    static {
        ReflectionUtils.makeAccessible(CLIENT);
    }

    private final HttpClient client;
    private @Nullable CompletableFuture<? extends HttpResponse<?>> response;

    private JdkExchange(HttpClient client) {
        this.client = client;
    }

    /** Returns what closes the response of a request whose execution has failed, if one has come. */
    static Runnable watch(Object request) {
        JdkExchange exchange = new JdkExchange((HttpClient) requireNonNull(ReflectionUtils.getField(CLIENT, request)));
        ReflectionUtils.setField(CLIENT, request, exchange);
        return exchange::closeResponse;
    }

    private void closeResponse() {
        if (response != null && response.state() == Future.State.SUCCESS
                && response.resultNow().body() instanceof Closeable body) {
            try {
                body.close();
            } catch (IOException alreadyBroken) {
                // So its connection is closed.
            }
        }
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> body) {
        CompletableFuture<HttpResponse<T>> sent = client.sendAsync(request, body);
        response = sent;
        return sent;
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
