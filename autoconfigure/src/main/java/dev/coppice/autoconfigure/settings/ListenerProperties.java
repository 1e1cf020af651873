package dev.coppice.autoconfigure.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What can be given for one message listener. It is a class for the same reason as a limit's is. */
public record ListenerProperties(@Nullable Duration timeout) {}
