package dev.coppice.autoconfigure.settings;

import dev.coppice.Priority;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What was given for one rule of {@code coppice.web.paths}. It is a class for the same reason as a limit's is. */
public record PathProperties(
        @Nullable String pattern,
        @Nullable Duration requestTimeout,
        @Nullable Integer maxInFlight,
        @Nullable Priority priority,
        @Nullable Boolean cancelOnDisconnect,
        @Nullable Boolean safe,
        @Nullable Boolean waitForStreams) {}
