package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.propagation.CallContext;
import dev.coppice.autoconfigure.support.Proxies;
import feign.Client;
import feign.Response;
import feign.hc5.ApacheHttp5Client;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hc.client5.http.classic.HttpClient;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ReflectionUtils;

/**
 * Gives the client beneath Feign a way to be aborted, since none stops for an interrupt on a platform thread, and has
 * it send the {@link CallContext}.
 */
final class FeignTransports {

    private FeignTransports() {}

    /** Returns a client that does the same. Any other may wrap one of these, as a load balancer's does. */
    static Client abortable(Client client, Supplier<ClientPolicies> policies) {
        return switch (client.getClass().getName()) {
            case "feign.DefaultClient", "feign.Client$Default", "feign.Client$Proxied" ->
                new UrlConnectionContexts(new UrlConnections(client));
            case "feign.hc5.ApacheHttp5Client" -> Apache.abortable(Aborts.field(client, "client"));
            case "feign.okhttp.OkHttpClient" -> OkHttp.abortable(Aborts.field(client, "delegate"), policies);
            default -> {
                replaceClientsIn(client, inner -> abortable(inner, policies));
                yield client;
            }
        };
    }

    /** The fields of a record or a lambda cannot be set. */
    static void replaceClientsIn(Object owner, UnaryOperator<Client> replacement) {
        if (!owner.getClass().isRecord() && !owner.getClass().isHidden()) {
            ReflectionUtils.doWithFields(owner.getClass(), field -> {
                if (field.trySetAccessible() && field.get(owner) instanceof Client inner && inner != owner) {
                    field.set(owner, replacement.apply(inner));
                }
            }, field -> field.getType() == Client.class && !Modifier.isStatic(field.getModifiers()));
        }
    }

    /** {@code HttpURLConnection} cannot be closed during a read, but on a virtual thread it can be interrupted. */
    private record UrlConnections(Client client) implements Client {

        @Override
        public Response execute(feign.Request request, feign.Request.Options options) throws IOException {
            if (!(AdaptedRequest.beingSent() instanceof AdaptedRequest call) || !InterruptibleSteps.areNeeded()) {
                return client.execute(request, options);
            }
            InterruptibleSteps steps = new InterruptibleSteps();
            call.abortWith(steps::interrupt);
            Response response = steps.run(() -> client.execute(request, options));
            if (!(response.body() instanceof Response.Body body)
                    || (body.length() instanceof Integer length && body.asInputStream().available() >= length)) {
                return response;
            }
            return response.toBuilder().body(steps.reading(body.asInputStream()), body.length()).build();
        }
    }

    /** Sends the {@link CallContext}, and follows a redirect without it. */
    private record UrlConnectionContexts(Client client) implements Client {

        @Override
        public Response execute(feign.Request request, feign.Request.Options options) throws IOException {
            URI address = Sending.current() == null ? null : FeignCalls.addressOf(request);
            if (address == null || !(Sending.contextFor(address) instanceof String context)) {
                return client.execute(request, options);
            }
            Map<String, Collection<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            headers.putAll(request.headers());
            headers.put(CallContext.HEADER, List.of(context));
            Response response = client.execute(feign.Request.create(request.httpMethod(), request.url(), headers,
                    request.body(), request.charset(), request.requestTemplate()), new feign.Request.Options(
                            options.connectTimeout(), options.connectTimeoutUnit(), options.readTimeout(),
                            options.readTimeoutUnit(), false));
            if (!options.isFollowRedirects() || !(Redirection.ofAUrlConnection(address, request.httpMethod().name(),
                    response.status(), AdaptedRequest.headersOf(response.headers()).getFirst(HttpHeaders.LOCATION))
                    instanceof Redirection redirect)) {
                return response;
            }
            response.close();
            Map<String, Collection<String>> kept = new LinkedHashMap<>(headers);
            kept.keySet().removeIf(name -> !redirect.keepsHeader(name));
            return client.execute(feign.Request.create(feign.Request.HttpMethod.valueOf(redirect.method()),
                    redirect.to().toString(), kept, redirect.keepsBody() ? request.body() : null, request.charset(),
                    request.requestTemplate()), options);
        }
    }

    private static final class Apache {

        static Client abortable(Object client) {
            return new ApacheHttp5Client(Proxies.around(HttpClient.class, (HttpClient) client, call -> {
                @Nullable Object[] arguments = call.getArguments();
                if (arguments.length > 1 && arguments[1] instanceof ClassicHttpRequest own
                        && !(own instanceof Cancellable) && AdaptedRequest.beingSent() instanceof AdaptedRequest sent) {
                    HttpUriRequestBase cancellable = new HttpUriRequestBase(own.getMethod(), own.getUri());
                    cancellable.setHeaders(own.getHeaders());
                    cancellable.setEntity(own.getEntity());
                    if (Sending.current() != null && ApacheStrategies.cover(client)
                            && Sending.contextFor(own.getUri()) instanceof String context) {
                        cancellable.setHeader(CallContext.HEADER, context);
                    }
                    sent.abortWith(cancellable::cancel);
                    arguments[1] = cancellable;
                }
                return call.proceed();
            }, Configurable.class));
        }
    }

    private static final class OkHttp {

        static Client abortable(Object client, Supplier<ClientPolicies> policies) {
            return new feign.okhttp.OkHttpClient(new OkHttpCalls(policies, false).cover((okhttp3.OkHttpClient) client));
        }
    }
}
