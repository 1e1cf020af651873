package dev.coppice.test;

import dev.coppice.DeadlineExceededException;
import dev.coppice.TaskCancelledException;
import dev.coppice.channel.ChannelClosedException;
import dev.coppice.internal.tree.Hook;
import dev.coppice.internal.util.Causes;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** Tells a cancellation, which libraries report as all kinds of exceptions, from any other failure. */
final class Failures {

    /** What a cancellation or its interrupt comes out as. A cancelled task may also close its channel. */
    private static final List<Class<? extends Exception>> CANCELLATIONS = List.of(
            CancellationException.class, InterruptedException.class, InterruptedIOException.class,
            ClosedChannelException.class, SocketException.class, ChannelClosedException.class,
            DeadlineExceededException.class);
    private static final List<String> CLIENTS = List.of(
            "org.springframework.web.client.", "org.springframework.web.reactive.function.client.", "feign.",
            "io.grpc.");

    private Failures() {}

    /** A cancelled scope suppresses what its body and its tasks throw. Returns the first of those that is a failure. */
    static Optional<Throwable> suppressedBy(Throwable cancellation) {
        return suppressedBy(cancellation, new HashSet<>());
    }

    private static Optional<Throwable> suppressedBy(Throwable cancellation, Set<Throwable> seen) {
        return Causes.of(cancellation).stream()
                .filter(cause -> cause instanceof TaskCancelledException || cause instanceof DeadlineExceededException)
                .filter(seen::add)
                .flatMap(cause -> Stream.of(cause.getSuppressed()))
                .flatMap(other -> (isACancellation(other) ? suppressedBy(other, seen) : Optional.of(other)).stream())
                .findFirst();
    }

    private static boolean isACancellation(Throwable thrown) {
        return Causes.of(thrown).stream()
                .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())))
                .anyMatch(each -> CANCELLATIONS.stream().anyMatch(type -> type.isInstance(each)) || wasStopped(each));
    }

    /** A hook stops its call by any means, so whatever that call throws counts. */
    private static boolean wasStopped(Throwable thrown) {
        return Stream.of(thrown.getStackTrace()).anyMatch(frame -> frame.getClassName().equals(Hook.class.getName()));
    }

    /** Returns true if a client may have thrown it for a request that timed out at the server. */
    static boolean isOfAClient(Throwable thrown) {
        return isACancellation(thrown) || Causes.of(thrown).stream().anyMatch(cause -> cause instanceof IOException
                || CLIENTS.stream().anyMatch(cause.getClass().getName()::startsWith));
    }
}
