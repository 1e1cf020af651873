package dev.coppice.autoconfigure.jms;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Spring JMS. */
final class JmsHints extends LibraryHints {
    JmsHints() {
        super(
                List.of(),
                List.of(
                        "org.springframework.jms.listener.AbstractPollingMessageListenerContainer"));
    }
}
