package dev.coppice.autoconfigure.kafka;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Kafka. */
final class KafkaHints extends LibraryHints {
    KafkaHints() {
        super(
                List.of(
                        "org.apache.kafka.clients.producer.Producer",
                        "org.springframework.kafka.listener.CommonErrorHandler",
                        "org.springframework.kafka.listener.AfterRollbackProcessor",
                        "org.springframework.kafka.listener.AfterRollbackProcessor,"
                                + "org.springframework.kafka.listener.DeliveryAttemptAware",
                        "org.springframework.kafka.listener.KafkaListenerErrorHandler"),
                List.of(
                        "org.springframework.kafka.config.MethodKafkaListenerEndpoint",
                        "org.springframework.kafka.listener.AbstractMessageListenerContainer",
                        "org.springframework.kafka.listener.DefaultAfterRollbackProcessor"));
    }
}
