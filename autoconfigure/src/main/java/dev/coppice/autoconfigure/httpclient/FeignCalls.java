package dev.coppice.autoconfigure.httpclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import feign.Capability;
import feign.Client;
import feign.Request;
import feign.Response;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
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

    private static final Pattern ADDRESS =
            Pattern.compile("[a-zA-Z]+://[\\w.:@%\\[\\]-]+(?:[\\w./~!$&'()*+,;=:@-]|%\\p{XDigit}{2})*+");

    private final Supplier<ClientPolicies> policies;

    FeignCalls(Supplier<ClientPolicies> policies) {
        this.policies = policies;
    }

    @Override
    public Client enrich(Client client) {
        return client instanceof Covered ? client
                : new Covered(FeignTransports.abortable(client, policies), policies);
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

    /** Feign's default client takes a path or a query that {@link URI} would not, so this is the URL up to those. */
    static URI addressOf(Request request) {
        Matcher address = ADDRESS.matcher(request.url());
        return URI.create(address.lookingAt() ? address.group() : "");
    }

    private record Covered(Client client, Supplier<ClientPolicies> policies) implements Client {

        @Override
        public Response execute(Request request, Request.Options options) throws IOException {
            if (AdaptedRequest.beingSent() instanceof Exchange outer && outer.request == request) {
                return client.execute(request, options); // It has been covered twice.
            }
            Exchange exchange = new Exchange(client, request, options);
            ClientHttpResponse received = exchange.run(policies.get().of(exchange.getURI(), null));
            InputStream body = AdaptedResponse.bodyOf(received);
            if (!(exchange.last instanceof Response response)) {
                Map<String, Collection<String>> headers = new LinkedHashMap<>();
                received.getHeaders().forEach(headers::put);
                return Response.builder().request(request).status(received.getStatusCode().value())
                        .reason(received.getStatusText()).headers(headers).body(body.readAllBytes()).build();
            }
            if (response.body() == null) {
                body.close();
                return response;
            }
            return response.toBuilder().body(body, response.body().length()).build();
        }
    }

    private static final class Exchange extends AdaptedRequest {


        final Request request;
        @Nullable Response last;
        private final Client client;
        private final Request.Options options;

        Exchange(Client client, Request request, Request.Options options) {
            super(request.httpMethod().name(), addressOf(request));
            this.client = client;
            this.request = request;
            this.options = options;
        }

        @Override
        ClientHttpResponse send() throws IOException {
            Response response = client.execute(request, options);
            last = response;
            return new AdaptedResponse(response.status(), Objects.requireNonNullElse(response.reason(), ""),
                    () -> headersOf(response.headers()),
                    response.body() == null ? InputStream.nullInputStream() : response.body().asInputStream(),
                    response);
        }

        @Override
        byte[] content() {
            return (request.url() + " " + (request.body() == null ? "" : CallIdentity.checksumOf(request.body())))
                    .getBytes(UTF_8);
        }

        @Override
        public HttpHeaders getHeaders() {
            return headersOf(request.headers());
        }
    }
}
