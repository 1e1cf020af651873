package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.propagation.CallContext;
import java.net.URI;
import java.util.function.Function;
import java.util.function.Predicate;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClientRequest;

/**
 * As {@link Transports}, for a {@code WebClient}. It makes the header of a {@link Sending} in the request's attributes,
 * so a client whose connector the application replaces sends none.
 */
record ContextConnector(ClientHttpConnector connector, Predicate<ClientHttpRequest> mayCarry)
        implements ClientHttpConnector {

    static void addTo(WebClient.Builder builder) {
        DirectFieldAccessor client = new DirectFieldAccessor(builder.clone().build()); // That picks a default.
        String path = "exchangeFunction.connector";
        if (client.isReadableProperty(path) && client.getPropertyValue(path) instanceof ClientHttpConnector own
                && !(own instanceof ContextConnector)) {
            builder.clientConnector(new ContextConnector(own, guardOf(own)));
        }
    }

    private static Predicate<ClientHttpRequest> guardOf(ClientHttpConnector connector) {
        return switch (connector.getClass().getSimpleName()) {
            case "ReactorClientHttpConnector" -> Reactor::isTheFirst;
            case "JettyClientHttpConnector" -> request -> {
                Transports.Jetty.keepFromRedirects(request.getNativeRequest());
                return true;
            };
            case String type when type.equals("JdkClientHttpConnector") && coverTheJdks(connector) -> _ -> true;
            case String type when type.equals("HttpComponentsClientHttpConnector")
                    && ApacheStrategies.cover(Aborts.field(connector, "client")) -> _ -> true;
            default -> _ -> {
                Transports.reportUnknown(connector);
                return false;
            };
        };
    }

    private static boolean coverTheJdks(ClientHttpConnector connector) {
        java.net.http.HttpClient own = (java.net.http.HttpClient) Aborts.field(connector, "httpClient");
        JdkClient covered = own instanceof JdkClient before ? before : new JdkClient(own);
        new DirectFieldAccessor(connector).setPropertyValue("httpClient", covered);
        return covered.canCarryAContext();
    }

    @Override
    public Mono<ClientHttpResponse> connect(
            HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> write) {
        return connector.connect(method, uri, request -> {
            request.beforeCommit(() -> Mono.fromRunnable(() -> {
                if (request.getAttributes().get(CallContext.HEADER) instanceof Sending sending
                        && sending.contextIfFor(uri) instanceof String context) {
                    request.getHeaders().remove(CallContext.HEADER);
                    if (mayCarry.test(request)) {
                        request.getHeaders().set(CallContext.HEADER, context);
                    }
                }
            }));
            return write.apply(request);
        });
    }

    private static final class Reactor {

        /** Reactor Netty has each request of a redirect written anew. */
        static boolean isTheFirst(ClientHttpRequest request) {
            return request.<HttpClientRequest>getNativeRequest().redirectedFrom().length == 0;
        }
    }
}
