package dev.coppice.autoconfigure.fleet;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.Server;
import dev.coppice.autoconfigure.Support;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A Redis, a downstream, and {@linkplain Shop replicas} between them. */
final class Shops implements AutoCloseable {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    final Downstream downstream = new Downstream();
    final List<Replica> all = new ArrayList<>();
    Server redis = Server.redis();
    private final Path folder;

    Shops(Path folder) throws Exception {
        this.folder = Files.createTempDirectory(folder, "shops");
    }

    /** Starts replicas side by side, and waits for them. */
    List<Replica> add(int count, int total) throws IOException {
        List<Replica> added = new ArrayList<>();
        while (added.size() < count) {
            added.add(launch(List.of(), CLASS_PATH, total));
        }
        added.forEach(Replica::awaitReady);
        return added;
    }

    /** Starts one that runs on the jars in {@code release}, in place of this checkout's classes. */
    Replica addOf(Path release, int total) throws IOException {
        Stream<String> jars = Stream.of("coppice-core.jar", "coppice-spring-boot-autoconfigure.jar")
                .map(jar -> release.resolve(jar).toString());
        Stream<String> others = Stream.of(CLASS_PATH.split(File.pathSeparator))
                .filter(entry -> !entry.matches(".*(target.classes|coppice-core-.*jar)"));
        String classPath = Stream.concat(jars, others).collect(Collectors.joining(File.pathSeparator));
        return launch(List.of(), classPath, total).awaitReady();
    }

    Replica addWithClockOffBy(String offset, int total) throws IOException {
        Path faketime = Support.program("faketime", Stream.empty(), "This test needs faketime.");
        return launch(List.of(faketime.toString(), "--exclude-monotonic", "-m", "-f", offset), CLASS_PATH, total)
                .awaitReady();
    }

    private Replica launch(List<String> wrapper, String classPath, int total) throws IOException {
        Relay network = new Relay(redis.port());
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(List.of(ProcessHandle.current().info().command().orElseThrow(), "-Xmx128m",
                "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath,
                Shop.class.getName(), "--spring.main.web-application-type=none", "--spring.application.name=shop",
                "--test.with=data.redis", "--spring.data.redis.host=127.0.0.1",
                "--spring.data.redis.port=" + network.port(), "--coppice.limits.stock.fleet-permits=" + total,
                "--coppice.limits.stock.max-wait=1m", "--number=" + all.size(), "--downstream=" + downstream.port()));
        Path log = folder.resolve("replica" + all.size());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("FAKETIME_FORCE_MONOTONIC_FIX", "0"); // Or no timed wait of a JVM waits.
        all.add(new Replica(all.size(), builder.start(), log, network, downstream));
        return all.getLast();
    }

    Jedis client() {
        return new Jedis("127.0.0.1", redis.port());
    }

    /** How many replicas Redis knows of. */
    long known() {
        try (Jedis client = client()) {
            return client.hkeys(Simulation.KEY).stream().filter(field -> field.startsWith("r:")).count();
        }
    }

    void restartRedis() throws Exception {
        redis = Server.redis("redis-server", redis.port(), "");
    }

    static void signal(String name, Process process) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor()).isZero();
    }

    @Override
    public void close() throws IOException {
        for (Replica replica : all) {
            replica.kill();
            replica.network.close();
        }
        redis.close();
        downstream.close();
        all.forEach(replica -> assertThat(replica.log).content().doesNotContain("> failed"));
    }

    record Replica(int number, Process process, Path log, Relay network, Downstream downstream) {

        Replica awaitReady() {
            eventually(() -> Files.readString(log).contains("> ready") || !process.isAlive());
            assertThat(log).content().contains("> ready");
            return this;
        }

        void load(int callers) throws IOException {
            say("" + callers);
        }

        int running() {
            return downstream.running(number);
        }

        long served() {
            return downstream.served(number);
        }

        String findings() throws IOException {
            int before = said("findings").size();
            say("findings");
            eventually(() -> said("findings").size() > before);
            return said("findings").getLast();
        }

        List<String> said(String event) throws IOException {
            return Files.readAllLines(log).stream().filter(line -> line.startsWith("> " + event)).toList();
        }

        private void say(String line) throws IOException {
            process.outputWriter().append(line).append('\n').flush();
        }

        void kill() {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }
}
