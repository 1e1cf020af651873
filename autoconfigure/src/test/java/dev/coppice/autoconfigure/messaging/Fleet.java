package dev.coppice.autoconfigure.messaging;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** {@linkplain Replica Replicas} on one queue, and a load that keeps them all behind. */
final class Fleet implements AutoCloseable {
    private static final int BACKLOG = 100;

    private final Broker broker;
    private final String kind;
    private final String queue;
    private final Path folder;
    private final List<Member> members = new CopyOnWriteArrayList<>();
    private final List<String> sent = new CopyOnWriteArrayList<>();
    private ScheduledExecutorService load = Executors.newSingleThreadScheduledExecutor();

    Fleet(Broker broker, String kind, String queue, Path folder) {
        this.broker = broker;
        this.kind = kind;
        this.queue = queue;
        this.folder = folder;
    }

    Member add() throws IOException {
        List<String> command = new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow(),
                "-Xmx256m", "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"),
                Replica.class.getName(), kind, "--queue=" + queue, "--spring.main.web-application-type=none",
                "--coppice.shutdown.timeout=20s", "--coppice.shutdown.cleanup=17s"));
        broker.settings().forEach(setting -> command.add("--" + setting));
        Path log = folder.resolve("replica" + members.size());
        Member member = new Member(
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start(), log);
        members.add(member);
        eventually(() -> !member.said("ready").isEmpty() || !member.process.isAlive());
        assertThat(log).content().contains("> ready");
        return member;
    }

    void startLoad() {
        load = Executors.newSingleThreadScheduledExecutor();
        load.scheduleWithFixedDelay(() -> {
            int count = sent.size() - messages("done").size() < BACKLOG ? BACKLOG : 4;
            List<String> next = IntStream.range(0, count).mapToObj(index -> "m" + (sent.size() + index)).toList();
            broker.send(queue, next);
            sent.addAll(next);
        }, 0, 100, TimeUnit.MILLISECONDS);
    }

    void awaitAllBusy() {
        for (Member member : members) {
            int before = member.said("done").size();
            eventually(() -> !member.process.isAlive() || member.said("done").size() > before + 20);
        }
    }

    void stopLoadAndAwaitEveryMessage() {
        load.close();
        eventually(() -> Set.copyOf(messages("done")).containsAll(sent));
    }

    List<String> messages(String event) {
        return members.stream().flatMap(member -> member.said(event).stream()).toList();
    }

    @Override
    public void close() {
        load.close();
        members.forEach(Member::kill);
    }

    record Member(Process process, Path log) {
        List<String> said(String event) {
            return assertDoesNotThrow(() -> Files.readAllLines(log)).stream()
                    .filter(line -> line.startsWith("> " + event))
                    .map(line -> line.substring(line.lastIndexOf(' ') + 1)).toList();
        }

        void hangOnTheNextMessage() throws IOException {
            process.getOutputStream().write(0);
            process.getOutputStream().flush();
            eventually(() -> !said("hangs").isEmpty());
        }

        void terminate() throws InterruptedException {
            process.toHandle().destroy(); // The process's own method would also close its input.
            process.waitFor();
            assertThat(log).content().contains("0 would not stop");
        }

        void kill() {
            process.toHandle().destroyForcibly();
            process.onExit().join();
        }
    }
}
