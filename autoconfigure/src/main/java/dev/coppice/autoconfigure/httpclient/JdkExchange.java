package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The JDK's client, for one of Spring's requests. Spring drops a response whose headers come in the instant of an
 * interrupt, and its connection would stay open for good. This keeps hold of it, so that it can be closed.
 */
final class JdkExchange extends JdkClient {

    private static final Field CLIENT = requireNonNull(ReflectionUtils.findField(ClassUtils.resolveClassName(
            "org.springframework.http.client.JdkClientHttpRequest", ClientHttpRequest.class.getClassLoader()),
            "httpClient"));

    static {
        ReflectionUtils.makeAccessible(CLIENT);
    }

    private @Nullable CompletableFuture<? extends HttpResponse<?>> response;

    private JdkExchange(HttpClient client) {
        super(client);
    }

    /** Returns what closes the response of a request whose execution has failed, if one has come. */
    static Runnable watch(Object request) {
        JdkExchange exchange = new JdkExchange((HttpClient) requireNonNull(ReflectionUtils.getField(CLIENT, request)));
        ReflectionUtils.setField(CLIENT, request, exchange);
        return () -> closeIfItHasCome(exchange.response);
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> body) {
        CompletableFuture<HttpResponse<T>> sent = super.sendAsync(request, body);
        response = sent;
        return sent;
    }
}
