package dev.coppice.spi;

import dev.coppice.Action;
import dev.coppice.Body;
import dev.coppice.CancellationToken;
import dev.coppice.OverloadedException;
import dev.coppice.Priority;
import dev.coppice.RootScope;
import dev.coppice.TaskCancelledException;
import dev.coppice.Tasks;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.NodeCaller;
import dev.coppice.snapshot.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The task or scope that a thread is in, for code that calls a library on its behalf. Unlike {@link Tasks}, asking it
 * anything starts no grace. Any thread may ask; the methods that act are for the caller's own.
 */
public interface Caller {

    /** The calling thread's innermost task or scope, or null outside every tree. */
    static @Nullable Caller current() {
        return NodeCaller.of(Node.current());
    }

    /** Its place in its tree, such as {@code GET /products/{id} > stock}. */
    String path();

    /** How long ago it began, on the runtime's clock. */
    Duration age();

    /** The nearest root scope of that kind that it is, or is in. */
    @Nullable RootScope root(String kind);

    /** The request or gRPC call that it is in or, for a job, that is waiting for it. Null once that has ended. */
    @Nullable RootScope request();

    /** As {@link Tasks#priority}. */
    Priority priority();

    /** As {@link Tasks#tenant}. */
    @Nullable String tenant();

    /**
     * Returns the one value of that type which its root has, and makes it at first. A job with a result shares those of
     * the root that submitted it, as does a root that {@linkplain RootScope#resuming resumes} another.
     */
    <T> T attribute(Class<T> type, Supplier<T> initial);

    /** How many effects have been {@linkplain #noteEffect reported} for the root that has its attributes. */
    int effectCount();

    /** Whether it is itself a root scope. */
    boolean isRoot();

    /** The nearest {@linkplain Tasks#shield shield} that it is, or is in. Two answers are equal for the same one. */
    @Nullable Caller shield();

    /** The other threads that run its ancestors, nearest first. */
    List<Thread> ancestors();

    /** Returns its cancellation, or null while there is none or it is left to finish, as a cache's loader is. */
    @Nullable Cancellation cancellation();

    /** Returns its cancellation even while it is left to finish, or null if there is none. */
    @Nullable Cancellation pendingCancellation();

    /**
     * Returns for how long a call that starts now may run, to tell its server: until the deadline, with the overrun if
     * the caller would be left to finish, or what is left of the grace. It takes a stack trace if there is a deadline.
     *
     * @param effect whether the call is an {@linkplain #beginEffect effect}
     */
    Optional<Duration> timeForCall(boolean effect);

    /** The leaf that it is in, if any. */
    @Nullable Leaf leaf();

    /**
     * Runs {@code body} as {@code leaf}: the endpoint shows the wait, and a cancellation runs {@link Leaf#cancel}. To
     * keep the interrupt from the library too, call this while interrupts are {@linkplain #deferInterrupts deferred}.
     *
     * <p><b>Cancellation.</b> The body runs even if the caller is cancelled already, since it may be cleanup.
     */
    <T extends @Nullable Object, X extends Throwable> T call(Leaf leaf, Body<T, X> body) throws X;

    /**
     * For a call that goes on while the caller does other things: runs {@code action} on another thread if the caller
     * is cancelled or fails, unless the result is closed first. Nothing waits for it, and a failure is logged.
     */
    CancellationToken.Registration onCancel(Action<? extends Exception> action);

    /**
     * For a call whose wait cannot be put in a {@link Leaf}, as with a gRPC stub. Until any thread closes the result,
     * its time counts in the root's profile, and the caller is shown as waiting for it whenever its thread is parked.
     * Any thread may call this.
     *
     * @param kind as {@link Leaf#kind}
     * @param subject as {@link Leaf#subject}
     */
    CancellationToken.Registration noteOpenCall(String kind, @Nullable String subject);

    /**
     * Waits for the caller's turn at the automatic limit of {@code host}, which bounds nothing unless the host is
     * overloaded. Call it on the caller's thread before a call, and release the permit when the response has begun:
     * as {@code FAILED} if the client has timed out, and as {@code IGNORED} after a refusal or another failure.
     *
     * <p><b>Cancellation.</b> A wait ends with {@link TaskCancelledException}.
     *
     * @return null if the caller works for no {@linkplain RootScope#admit admitted} root, is under a named limit,
     *     or is cleaning up
     * @throws OverloadedException if it is shed
     */
    @Nullable Permit enterHost(String host);

    /**
     * Says that it has spent that long in a call to a host that sheds its own overload. Its route's automatic limit
     * then leaves the queue to that host. Any thread may call this.
     */
    void noteCallToASheddingHost(Duration time);

    /**
     * Runs {@code body} on the calling thread, which is not the caller's, as a part of a call that the caller has
     * started. It has the caller's priority and tenant, and its waits count in the caller's profile.
     *
     * <p><b>Cancellation.</b> It is cancelled if the caller is cancelled while it waits outside Coppice, or its
     * {@link AsyncRoot} is cut. For 30 s after that, the body of a later part does not run.
     *
     * @param shared whether others may be waiting for the same call, which is then not cancelled with the caller
     */
    <T extends @Nullable Object, X extends Throwable> T callOnItsBehalf(boolean shared, Body<T, X> body) throws X;

    /** Clears the thread's interrupt flag and sends it no interrupt, until the result is closed. Deferrals nest. */
    Deferral deferInterrupts();

    /**
     * Lets its own timeout grow, for work that is making progress. Without a timeout of its own, this does nothing.
     *
     * @param timeout answers the whole timeout, from the beginning. Any thread may ask it at any time, and the timer
     *     does when the last answer runs out. It must neither block nor throw.
     */
    void extendTimeout(Supplier<Duration> timeout);

    /** Says that it has done something that cannot be undone or must not be done twice. See {@link #noteEffect}. */
    void spareFromShedding();

    /**
     * Records an effect: something that cannot be undone. From now on its tree is not shed, and an
     * {@linkplain RootScope#allOrNothing all-or-nothing} root runs to its end.
     *
     * @param effect a few words for the log, such as {@code a commit}. Never a URL, a parameter or a statement.
     */
    void noteEffect(String effect);

    /**
     * As {@link #noteEffect}, for an effect that has yet to start. Call it on the caller's thread, outside any leaf.
     *
     * @throws TaskCancelledException if an all-or-nothing root has just been cut, so that the effect must not start
     */
    void beginEffect(String effect);

    /**
     * Call it after a leaf that {@linkplain Leaf#reportsEffects reports its effects} has succeeded, so that no code
     * goes on unaware from a call during which its all-or-nothing root was cut.
     *
     * @throws TaskCancelledException if that has happened, and the caller has not been told
     */
    void throwIfJustCut();

    /**
     * Tells the root's profile how a call to a host has ended. Any thread may call this.
     *
     * @param failure a status such as {@code 503} or the class of an exception, and never a message; null if the host
     *     has served the call
     */
    void noteCallEnded(String host, @Nullable String failure);

    /** Reports trouble that is over too soon to be asked about. It stays a finding for the finding window. */
    void report(Finding finding);

    /** A time without interrupts. */
    interface Deferral extends AutoCloseable {

        /** Delivers the interrupts that are owed. Call it on the same thread; a second call does nothing. */
        @Override
        void close();
    }
}
