package dev.coppice.autoconfigure.messaging;

import static java.time.Duration.ofMillis;

import dev.coppice.Tasks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.Acknowledgment;

/** Applications that leave error handling to Spring. */
final class KafkaListeners {
    private static final String ID = "order.events";

    private KafkaListeners() {}

    static class Plain extends Work {
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        void receive(String message) {
            handle(message);
        }
    }

    static class PlainBatches extends Work {
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}", batch = "true")
        void receive(List<String> messages) {
            messages.forEach(this::handle);
        }
    }

    static class PloddingBatches extends PlainBatches {
        @Override
        void handle(String message) {
            Tasks.sleep(ofMillis(5));
            super.handle(message);
        }
    }

    static class ReturnsAFuture extends Work {
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        CompletableFuture<Void> receive(String message) {
            handle(message);
            return CompletableFuture.completedFuture(null);
        }
    }

    static class AcknowledgesFirst extends Work {
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        void receive(String message, Acknowledgment ack) {
            ack.acknowledge();
            handle(message);
        }
    }

    static class AcknowledgesLast extends Work {
        @KafkaListener(id = ID, topics = "${queue}", groupId = "${queue}")
        void receive(String message, Acknowledgment ack) {
            try {
                handle(message);
            } finally {
                ack.acknowledge();
            }
        }
    }
}
