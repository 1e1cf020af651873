package dev.coppice.autoconfigure.httpclient;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.coppice.Limit;
import feign.Capability;
import feign.Client;
import feign.Request;
import feign.Response;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.ClientHttpResponse;

/** Covers Feign's clients: Spring Cloud's as a capability, and any other once it is a bean. Feign needs it public. */
public final class FeignCalls implements Capability, BeanPostProcessor, Ordered {

    private final Supplier<ClientLimits> limits;

    FeignCalls(Supplier<ClientLimits> limits) {
        this.limits = limits;
    }

    @Override
    public Client enrich(Client client) {
        return client instanceof Covered ? client
                : new Covered(FeignTransports.abortable(client, limits), limits);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (Proxy.isProxyClass(bean.getClass()) && Proxy.getInvocationHandler(bean) instanceof InvocationHandler own
                && own.getClass().getName().equals("feign.ReflectiveFeign$FeignInvocationHandler")
                && new DirectFieldAccessor(own).getPropertyValue("dispatch") instanceof Map<?, ?> methods) {
            methods.values().forEach(method -> FeignTransports.replaceClientsIn(method, this::enrich));
        }
        return bean;
    }

    /** It comes first, so that it gets the client itself and not another capability's wrapper. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private record Covered(Client client, Supplier<ClientLimits> limits) implements Client {

        @Override
        public Response execute(Request request, Request.Options options) throws IOException {
            if (AdaptedRequest.beingSent() instanceof Exchange outer && outer.request == request) {
                return client.execute(request, options); // It has been covered twice.
            }
            Exchange exchange = new Exchange(client, request, options);
            Limit limit = limits.get().ofHost(exchange.getURI());
            InputStream body = AdaptedResponse.bodyOf(exchange.run(limit));
            Response response = requireNonNull(exchange.last);
            if (response.body() == null) {
                body.close();
                return response;
            }
            return response.toBuilder().body(body, response.body().length()).build();
        }
    }

    private static final class Exchange extends AdaptedRequest {

        /** Feign's default client takes a path or a query that {@link URI} would not. */
        private static final Pattern ORIGIN = Pattern.compile("[a-zA-Z]+://[\\w.:@%\\[\\]-]+");

        final Request request;
        @Nullable Response last;
        private final Client client;
        private final Request.Options options;

        Exchange(Client client, Request request, Request.Options options) {
            super(request.httpMethod().name(), originOf(request.url()));
            this.client = client;
            this.request = request;
            this.options = options;
        }

        private static URI originOf(String url) {
            Matcher origin = ORIGIN.matcher(url);
            return URI.create(origin.lookingAt() ? origin.group() : "");
        }

        @Override
        ClientHttpResponse send() throws IOException {
            Response response = client.execute(request, options);
            last = response;
            return new AdaptedResponse(response.status(), () -> headersOf(response.headers()),
                    response.body() == null ? InputStream.nullInputStream() : response.body().asInputStream(),
                    response);
        }

        @Override
        byte[] content() {
            return (request.url() + " " + Arrays.hashCode(request.body())).getBytes(UTF_8);
        }

        @Override
        public HttpHeaders getHeaders() {
            return headersOf(request.headers());
        }
    }
}
