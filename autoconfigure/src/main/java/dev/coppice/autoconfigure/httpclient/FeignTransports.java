package dev.coppice.autoconfigure.httpclient;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.support.Proxies;
import feign.Client;
import feign.Response;
import feign.hc5.ApacheHttp5Client;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hc.client5.http.classic.HttpClient;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.util.ReflectionUtils;

/** Gives the client beneath Feign a way to be aborted, since none stops for an interrupt on a platform thread. */
final class FeignTransports {

    private FeignTransports() {}

    /** Returns a client that does the same. Any other may wrap one of these, as a load balancer's does. */
    static Client abortable(Client client, Supplier<ClientLimits> limits) {
        return switch (client.getClass().getName()) {
            case "feign.DefaultClient", "feign.Client$Default", "feign.Client$Proxied" -> new UrlConnections(client);
            case "feign.hc5.ApacheHttp5Client" -> Apache.abortable(field(client, "client"));
            case "feign.okhttp.OkHttpClient" -> OkHttp.abortable(field(client, "delegate"), limits);
            default -> {
                replaceClientsIn(client, inner -> abortable(inner, limits));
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

    private static Object field(Client owner, String name) {
        return requireNonNull(new DirectFieldAccessor(owner).getPropertyValue(name));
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

    private static final class Apache {

        static Client abortable(Object client) {
            return new ApacheHttp5Client(Proxies.around(HttpClient.class, (HttpClient) client, call -> {
                @Nullable Object[] arguments = call.getArguments();
                if (arguments.length > 1 && arguments[1] instanceof ClassicHttpRequest own
                        && !(own instanceof Cancellable) && AdaptedRequest.beingSent() instanceof AdaptedRequest sent) {
                    HttpUriRequestBase cancellable = new HttpUriRequestBase(own.getMethod(), own.getUri());
                    cancellable.setHeaders(own.getHeaders());
                    cancellable.setEntity(own.getEntity());
                    sent.abortWith(cancellable::cancel);
                    arguments[1] = cancellable;
                }
                return call.proceed();
            }, Configurable.class));
        }
    }

    private static final class OkHttp {

        static Client abortable(Object client, Supplier<ClientLimits> limits) {
            return new feign.okhttp.OkHttpClient(new OkHttpCalls(limits, false).cover((okhttp3.OkHttpClient) client));
        }
    }
}
