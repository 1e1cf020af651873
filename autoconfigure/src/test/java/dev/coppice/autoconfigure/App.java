package dev.coppice.autoconfigure;

import dev.coppice.TaskRuntime;
import dev.coppice.snapshot.Finding;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A whole Boot application on a free loopback port, and a client for it. */
public record App(ConfigurableApplicationContext context, HttpClient client) implements AutoCloseable {
    public static App start(Class<?> beans, String... properties) {
        return start(List.of(WithoutDatabase.class, beans), properties);
    }

    public static App start(List<Class<?>> sources, String... properties) {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(sources.toArray(Class<?>[]::new))
                .properties("server.port=0", "server.address=127.0.0.1", "spring.main.banner-mode=off",
                        "spring.threads.virtual.enabled=true", "management.endpoints.web.exposure.include=*",
                        Support.COPPICE_IF_OPEN)
                .registerShutdownHook(false)
                .run(Stream.of(properties).map("--"::concat).toArray(String[]::new));
        return new App(context, HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public URI uri(String path) {
        String port = path.startsWith("/actuator") ? "${local.management.port}" : "${local.server.port}";
        return URI.create("http://127.0.0.1:" + context.getEnvironment().resolveRequiredPlaceholders(port) + path);
    }

    public CompletableFuture<HttpResponse<String>> send(String path, String... header) {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri(path));
        if (header.length > 0) {
            request.headers(header);
        }
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    public HttpResponse<String> get(String path, String... header) {
        return send(path, header).join();
    }

    public HttpResponse<String> call(String method, String path, String json, String... header) {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri(path)).header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json));
        return client.sendAsync((header.length > 0 ? request.headers(header) : request).build(),
                HttpResponse.BodyHandlers.ofString()).join();
    }

    /** Waits for a finding of that type. */
    public Finding finding(Finding.Type type) {
        List<Finding> found = new ArrayList<>();
        Support.eventually(() -> found.addAll(bean(TaskRuntime.class).extensions().diagnostics().summary().findings()
                .stream().filter(finding -> finding.type() == type).toList()));
        return found.getFirst();
    }

    public JsonNode json(String path) {
        return JsonMapper.shared().readTree(get(path).body());
    }

    @Override
    public void close() {
        context.close();
        client.shutdownNow();
    }

    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    public static class WithoutDatabase {}
}
