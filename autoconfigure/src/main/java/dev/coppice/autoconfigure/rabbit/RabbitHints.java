package dev.coppice.autoconfigure.rabbit;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Spring AMQP. */
final class RabbitHints extends LibraryHints {
    RabbitHints() {
        super(
                List.of(
                        "org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory",
                        "org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler"),
                List.of(
                        "org.springframework.amqp.rabbit.core.RabbitTemplate",
                    "org.springframework.amqp.rabbit.connection.RabbitAccessor",
                    "org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint",
                        "org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer"));
    }
}
