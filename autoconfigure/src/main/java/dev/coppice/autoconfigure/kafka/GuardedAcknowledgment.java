package dev.coppice.autoconfigure.kafka;

import dev.coppice.autoconfigure.messaging.Delivery;
import java.time.Duration;
import org.springframework.kafka.support.Acknowledgment;

/** Ignores the acknowledgment of a delivery that has been cut, as from a {@code finally} block. */
record GuardedAcknowledgment(Acknowledgment delegate, Delivery delivery) implements Acknowledgment {

    @Override
    public void acknowledge() {
        delivery.acknowledge(delegate::acknowledge);
    }

    @Override
    public void acknowledge(int index) {
        delivery.acknowledge(() -> delegate.acknowledge(index));
    }

    /** A cut delivery throws, and the error handler then seeks. A nack as well would be left over for the next one. */
    @Override
    public void nack(Duration sleep) {
        if (!delivery.isCut()) {
            delegate.nack(sleep);
        }
    }

    @Override
    public void nack(int index, Duration sleep) {
        if (!delivery.isCut()) {
            delegate.nack(index, sleep);
        }
    }

    @Override
    public boolean isOutOfOrderCommit() {
        return delegate.isOutOfOrderCommit();
    }
}
