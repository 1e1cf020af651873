package dev.coppice.autoconfigure.httpclient;

import dev.coppice.autoconfigure.propagation.CallContext;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.transport.HttpRequest;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import reactor.netty.http.client.HttpClient;

/**
 * Sends a {@link CallContext} with each of Spring's clients, so that no redirect takes it to another host. A client
 * that is not known here sends none.
 */
final class Transports {

    private static final Set<Class<?>> REPORTED = ConcurrentHashMap.newKeySet();

    private Transports() {}

    /** Executes {@code request}, which is being {@link Sending sent} and comes from {@code factory}. */
    static ClientHttpResponse send(ClientHttpRequest request, ClientHttpRequestFactory factory) throws IOException {
        Object own = Aborts.unbuffered(request);
        String type = own.getClass().getSimpleName();
        boolean coveredApache = type.equals("HttpComponentsClientHttpRequest")
                && ApacheStrategies.cover(Aborts.field(own, "httpClient"));
        if (!(Sending.contextFor(request.getURI()) instanceof String context)) {
            return request.execute();
        }
        HttpHeaders headers = request.getHeaders();
        headers.set(CallContext.HEADER, context);
        switch (type) {
            case "JettyClientHttpRequest" -> Jetty.keepFromRedirects(Aborts.field(own, "request"));
            case "ReactorClientHttpRequest" -> {
                headers.remove(CallContext.HEADER);
                Reactor.addToTheFirstRequest(own, context);
            }
            case "SimpleClientHttpRequest" -> {
                return sendOver((HttpURLConnection) Aborts.field(own, "connection"), request, factory);
            }
            default -> {
                if (!coveredApache && !(type.equals("JdkClientHttpRequest")
                        && ((JdkClient) Aborts.field(own, "httpClient")).canCarryAContext())) {
                    headers.remove(CallContext.HEADER);
                    reportUnknown(own);
                }
            }
        }
        return request.execute();
    }

    /** Spring has it follow the redirects of a GET only. */
    private static ClientHttpResponse sendOver(
            HttpURLConnection connection, ClientHttpRequest request, ClientHttpRequestFactory factory)
            throws IOException {
        if (!connection.getInstanceFollowRedirects()) {
            return request.execute();
        }
        if (!request.getMethod().equals(HttpMethod.GET)) {
            request.getHeaders().remove(CallContext.HEADER);
            reportUnknown(factory);
            return request.execute();
        }
        connection.setInstanceFollowRedirects(false);
        ClientHttpResponse response = request.execute();
        if (!(Redirection.ofAUrlConnection(request.getURI(), "GET", connection.getResponseCode(),
                connection.getHeaderField(HttpHeaders.LOCATION)) instanceof Redirection redirect)) {
            return response;
        }
        response.close();
        ClientHttpRequest next = factory.createRequest(redirect.to(), HttpMethod.GET);
        request.getHeaders().headerSet().stream().filter(header -> redirect.keepsHeader(header.getKey()))
                .forEach(header -> next.getHeaders().put(header.getKey(), header.getValue()));
        return next.execute();
    }

    static void reportUnknown(Object client) {
        if (REPORTED.add(client.getClass())) {
            LogFactory.getLog("dev.coppice").warn(client.getClass().getName() + " does not send " + CallContext.HEADER
                    + " to the hosts in coppice.propagation.send-to, because Coppice cannot keep that from following a"
                    + " redirect. Use one of the clients that Boot supports, without a wrapper.");
        }
    }

    static final class Jetty {

        private static final Map<Object, Boolean> COVERED = Collections.synchronizedMap(new WeakHashMap<>());

        /**
         * A redirect copies the request's headers, perhaps while that is still being sent. So the copy loses the
         * context, and only a listener of the whole client sees the copy.
         */
        static void keepFromRedirects(Object request) {
            COVERED.computeIfAbsent(Aborts.field(request, "client"), client ->
                    ((org.eclipse.jetty.client.HttpClient) client).getRequestListeners()
                            .addHeadersListener(Jetty::removeUnlessFirst));
        }

        private static void removeUnlessFirst(Request request) {
            if (request instanceof HttpRequest own && own.getConversation().getExchanges().size() > 1) {
                request.headers(headers -> headers.remove(CallContext.HEADER));
            }
        }
    }

    private static final class Reactor {

        static void addToTheFirstRequest(Object own, String context) {
            HttpClient client = ((HttpClient) Aborts.field(own, "httpClient")).doOnRequest((request, _) -> {
                if (request.redirectedFrom().length == 0) {
                    request.header(CallContext.HEADER, context);
                }
            });
            new DirectFieldAccessor(own).setPropertyValue("httpClient", client);
        }
    }
}
