package dev.coppice.autoconfigure;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A real broker in this JVM. Kafka's own test kit is not used, because it listens on every interface. */
public record Kafka(KafkaRaftServer server, String address) implements AutoCloseable {

    public static Kafka start(Path folder) throws Exception {
        String address = "127.0.0.1:" + Support.freePort();
        String controller = "127.0.0.1:" + Support.freePort();
        new Formatter().setNodeId(1).setClusterId(Uuid.randomUuid().toString()).setControllerListenerName("CONTROLLER")
                .addDirectory(folder.toString()).setMetadataLogDirectory(folder.toString()).run();
        Map<String, String> settings = new HashMap<>(Map.of(
                "process.roles", "broker,controller",
                "node.id", "1",
                "log.dirs", folder.toString(),
                "listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller,
                "controller.listener.names", "CONTROLLER",
                "controller.quorum.voters", "1@" + controller,
                "log.cleaner.dedupe.buffer.size", "2097152",
                "group.initial.rebalance.delay.ms", "0"));
        Stream.of("offsets.topic.replication.factor", "offsets.topic.num.partitions", "transaction.state.log.min.isr",
                "transaction.state.log.replication.factor", "transaction.state.log.num.partitions")
                .forEach(key -> settings.put(key, "1"));
        KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
        server.startup();
        return new Kafka(server, address);
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }
}
