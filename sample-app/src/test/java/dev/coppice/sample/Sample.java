package dev.coppice.sample;

import static dev.coppice.sample.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The packaged jar in a process of its own, and a client for it. */
record Sample(Process process, Path logFile, String address, HttpClient client) implements AutoCloseable {
    private static final Pattern STARTED = Pattern.compile(
            "Tomcat started on port (\\d+) .*? context path '(.*?)/?'.*Started SampleApplication", Pattern.DOTALL);

    static Sample start(String... properties) throws IOException {
        Path log = Files.createTempFile(Path.of("target"), "sample", ".log");
        List<String> command = new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1", "-jar", System.getProperty("sample.jar"), "--server.port=0"));
        Stream.of(properties).map("--"::concat).forEach(command::add);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        eventually(() -> STARTED.matcher(Files.readString(log)).find() || !process.isAlive());
        Matcher started = STARTED.matcher(Files.readString(log));
        assertThat(started.find()).as(Files.readString(log)).isTrue();
        return new Sample(process, log, "http://127.0.0.1:" + started.group(1) + started.group(2),
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    }

    CompletableFuture<HttpResponse<String>> send(String method, String path, String json) {
        return client.sendAsync(HttpRequest.newBuilder(URI.create(address + path))
                        .header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofString(json)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    int status(String method, String path, String json) {
        return send(method, path, json).join().statusCode();
    }

    JsonNode json(String path) {
        return JsonMapper.shared().readTree(send("GET", path, "").join().body());
    }

    JsonNode runtime() {
        return json("/actuator/runtime");
    }

    /** Sends SIGTERM, and returns the log of a process that has exited within {@code limit}. */
    String terminateWithin(Duration limit) throws IOException, InterruptedException {
        process.destroy();
        boolean exited = process.waitFor(limit);
        String log = Files.readString(logFile);
        assertThat(exited).as(log).isTrue();
        return log;
    }

    @Override
    public void close() {
        process.destroyForcibly();
        client.shutdownNow();
    }
}
