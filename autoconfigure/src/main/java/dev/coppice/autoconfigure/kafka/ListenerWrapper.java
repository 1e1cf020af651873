package dev.coppice.autoconfigure.kafka;

import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.adapter.AbstractDelegatingMessageListenerAdapter;

/**
 * A container looks through a delegating listener, so observations and async replies work as they did. This adds the
 * two seek callbacks that the library's base class does not pass on.
 */
abstract class ListenerWrapper<T> extends AbstractDelegatingMessageListenerAdapter<T> {

    ListenerWrapper(T listener) {
        super(listener);
    }

    @Override
    public void onFirstPoll() {
        if (delegate instanceof ConsumerSeekAware seeking) {
            seeking.onFirstPoll();
        }
    }

    @Override
    public void unregisterSeekCallback() {
        if (delegate instanceof ConsumerSeekAware seeking) {
            seeking.unregisterSeekCallback();
        }
    }
}
