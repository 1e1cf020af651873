package dev.coppice.autoconfigure.retry;

import feign.Feign;
import feign.RequestLine;
import feign.Retryer;
import feign.hc5.ApacheHttp5Client;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.reactive.ClientHttpConnectorBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.HttpComponentsClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** Each client that Coppice covers, on each of its transports. All follow redirects, and only one retries by itself. */
class Clients {

    static final String RETRYING_APACHE = "RestClient on Apache, as Boot builds it";
    static final String ALL = "dev.coppice.autoconfigure.retry.Clients#names";

    private final Map<String, Sender> made = new ConcurrentHashMap<>();
    @Autowired
    private ApplicationContext context;

    static Stream<String> names() {
        return Stream.of("RestClient on jdk", "RestClient on apache", "RestClient on jetty", "RestClient on reactor",
                "RestClient on simple", "WebClient on reactor", "WebClient on jdk", "WebClient on jetty",
                "WebClient on apache", "feignOnItsDefault", "feignOnApache", "feignOnOkHttp", "OkHttp");
    }

    /** Makes a POST if there is a body, and throws as code commonly does for a status that is no success. */
    String call(String client, String url, String body) throws IOException {
        return made.computeIfAbsent(client, this::make).call(URI.create(url), body);
    }

    private Sender make(String name) {
        return switch (name) {
            case RETRYING_APACHE -> over(ClientHttpRequestFactoryBuilder.httpComponents().build());
            case "RestClient on jdk" -> over(ClientHttpRequestFactoryBuilder.jdk().build());
            case "RestClient on apache" ->
                over(new HttpComponentsClientHttpRequestFactory(HttpClients.custom().disableAutomaticRetries()
                        .build()));
            case "RestClient on jetty" -> over(ClientHttpRequestFactoryBuilder.jetty().build());
            case "RestClient on reactor" -> over(ClientHttpRequestFactoryBuilder.reactor().build());
            case "RestClient on simple" -> over(ClientHttpRequestFactoryBuilder.simple().build());
            case "WebClient on reactor" -> over(ClientHttpConnectorBuilder.reactor().build());
            case "WebClient on jdk" -> over(ClientHttpConnectorBuilder.jdk().build());
            case "WebClient on jetty" -> over(ClientHttpConnectorBuilder.jetty().build());
            case "WebClient on apache" ->
                over(new HttpComponentsClientHttpConnector(HttpAsyncClients.custom().disableAutomaticRetries()
                        .build()));
            case "OkHttp" -> this::overOkHttp;
            default -> (url, body) -> {
                Api api = context.getBean(name, Api.class);
                return body == null ? api.get(url) : api.post(url, body);
            };
        };
    }

    private Sender over(ClientHttpRequestFactory factory) {
        RestClient client = context.getBean(RestClient.Builder.class).requestFactory(factory).build();
        return (url, body) -> (body == null ? client.get().uri(url) : client.post().uri(url).body(body)).retrieve()
                .body(String.class);
    }

    private Sender over(ClientHttpConnector connector) {
        WebClient client = context.getBean(WebClient.Builder.class).clientConnector(connector).build();
        return (url, body) -> (body == null ? client.get().uri(url) : client.post().uri(url).bodyValue(body)).retrieve()
                .bodyToMono(String.class).block();
    }

    private String overOkHttp(URI url, String body) throws IOException {
        Request.Builder request = new Request.Builder().url(url.toString());
        try (Response response = context.getBean(OkHttpClient.class).newCall(
                (body == null ? request : request.post(RequestBody.create(body, null))).build()).execute()) {
            if (!response.isSuccessful()) {
                throw new IOException("Unexpected code " + response + ": " + response.body().string());
            }
            return response.body().string();
        }
    }

    @Bean
    OkHttpClient okHttp() {
        return new OkHttpClient();
    }

    @Bean
    Api feignOnItsDefault() {
        return on(new feign.DefaultClient(null, null));
    }

    @Bean
    Api feignOnApache() {
        return on(new ApacheHttp5Client(HttpClients.custom().disableAutomaticRetries().build()));
    }

    @Bean
    Api feignOnOkHttp() {
        return on(new feign.okhttp.OkHttpClient());
    }

    private static Api on(feign.Client client) {
        return Feign.builder().client(client).retryer(Retryer.NEVER_RETRY)
                .target(feign.Target.EmptyTarget.create(Api.class));
    }

    interface Api {

        @RequestLine("GET")
        String get(URI url);

        @RequestLine("POST")
        String post(URI url, String body);
    }

    private interface Sender {

        String call(URI url, String body) throws IOException;
    }
}
