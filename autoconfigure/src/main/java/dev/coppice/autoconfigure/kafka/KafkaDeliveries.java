package dev.coppice.autoconfigure.kafka;

import dev.coppice.autoconfigure.messaging.Deliveries;
import dev.coppice.autoconfigure.messaging.Delivery;
import dev.coppice.autoconfigure.propagation.CallContext;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.kafka.support.Acknowledgment;

/** Runs the deliveries of one container. */
final class KafkaDeliveries {

    private final AbstractMessageListenerContainer<?, ?> container;
    private final Deliveries deliveries;
    private final PollWatch polls;
    private final SlowRecords slow;
    private final @Nullable String whyNotRedeliverable;

    KafkaDeliveries(AbstractMessageListenerContainer<?, ?> container, Deliveries deliveries, PollWatch polls,
            SlowRecords slow) {
        this.container = container;
        this.deliveries = deliveries;
        this.polls = polls;
        this.slow = slow;
        this.whyNotRedeliverable = whyNotRedeliverable(container);
    }

    /** Spring acknowledges a record whose future has failed, and its last commit can come before the error handler. */
    private static @Nullable String whyNotRedeliverable(AbstractMessageListenerContainer<?, ?> container) {
        if (ConsumerSettings.commitsByItself(container)) {
            return "enable.auto.commit is on";
        }
        return container.getContainerProperties().getMessageListener() instanceof AsyncRepliesAware listener
                && listener.isAsyncReplies() ? "it returns a future" : null;
    }

    /** Only some listeners are told their consumer, or have an acknowledgment. */
    void deliver(Iterable<? extends ConsumerRecord<?, ?>> records, @Nullable Acknowledgment ack,
            @Nullable Consumer<?, ?> consumer, Listener listener) {
        Delivery delivery = whyNotRedeliverable != null ? deliveries.notRedeliverable(whyNotRedeliverable)
                : deliveries.redeliverable(deliveries.haveADeadline() && slow.mayHaveADeadline(records));
        delivery.withContextOf(records, KafkaDeliveries::contextOf);
        Acknowledgment guarded = ack == null ? null : new GuardedAcknowledgment(ack, delivery);
        try {
            polls.during(container, consumer, isOne(records), () -> delivery.run(() -> listener.call(guarded)));
        } finally {
            if (delivery.timedOut()) {
                slow.add(records);
            }
        }
    }

    private static @Nullable String contextOf(ConsumerRecord<?, ?> message) {
        return message.headers().lastHeader(CallContext.HEADER) instanceof Header header && header.value() != null
                ? new String(header.value(), StandardCharsets.US_ASCII) : null;
    }

    private static boolean isOne(Iterable<?> records) {
        return records instanceof List<?> list && list.size() == 1;
    }

    /** The call of the application's listener. */
    interface Listener {
        void call(@Nullable Acknowledgment ack);
    }
}
