package dev.coppice;

import dev.coppice.snapshot.RootProfile;
import dev.coppice.spi.AsyncRoot;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work that enters the service on the calling thread: a request, a message, a scheduled run. It is a
 * {@linkplain TaskRuntime#scope scope} that another thread can cancel, and that is counted and timed by its kind. Set
 * its options, and run it once, on one thread; any thread may use the other methods.
 *
 * {@snippet :
 * runtime.rootScope("message", "orders").timeout(Duration.ofSeconds(30)).run(scope -> handle(message));
 * }
 *
 * <p>Opened inside a tree, such as a supervised consumer's, it is also cancelled with that tree and bound by its
 * deadline, and has its priority and tenant unless it is given others.
 */
public interface RootScope {

    /** The kind of the requests that the starter covers. */
    String REQUEST = "request";

    /** The kind of gRPC calls. As with a request, a long wait at a gate is a sign of overload. */
    String RPC = "rpc";

    /**
     * The kind of a listener's deliveries. Unless it asks to be {@linkplain #admit admitted}, such a tree is never
     * shed, and waits at a gate no longer than it would in a plain queue.
     */
    String MESSAGE = "message";

    /** The kind of {@code @Scheduled} runs. */
    String SCHEDULED = "scheduled";

    /** Gives it a deadline, counted from when it starts to run. With zero or less, the body does not run. */
    RootScope timeout(Duration timeout);

    /**
     * Gives it the time for which its client says that it will wait. The shorter of this and the {@link #timeout}
     * applies. A circuit breaker does not record a call that it cuts within 200 ms.
     */
    RootScope clientTimeout(Duration timeout);

    /** Sets its tree's priority, by which gates serve and shed it, and which {@link Tasks#priority} answers. */
    RootScope priority(Priority priority);

    /** Returns the priority that it has been given or has inherited, or else {@link Priority#NORMAL}. */
    Priority priority();

    /** Sets its tree's tenant, which {@link Tasks#tenant} answers. At a gate, the tenants of a priority take turns. */
    RootScope tenant(String tenant);

    /** Says how long the work has already waited for a thread. That comes off its timeouts, and can show overload. */
    RootScope queuedFor(Duration time);

    /**
     * Says that the work must not be left half done, as a POST must not. Its timeouts and {@link #abandon} then cut it
     * only while all that it has done can be undone. After its first {@linkplain #hasEffects effect}, its deadline
     * moves back by the {@linkplain TaskRuntimeBuilder#overrun overrun}.
     */
    RootScope allOrNothing();

    /**
     * Makes it {@linkplain #allOrNothing all or nothing}, as the continuation of work that has had an effect already.
     *
     * @param effect a few words for the log, as for {@link dev.coppice.spi.Caller#noteEffect}
     */
    RootScope afterEffect(String effect);

    /** Keeps gates from shedding it, as the continuation of work that was admitted earlier. That is no effect. */
    RootScope alreadyAdmitted();

    /**
     * Gives it the whole of a shutdown's budget, for work that would be lost if it were cut, such as a message that has
     * been acknowledged. It is not cancelled after the drain, and may still start then. The same goes for the root
     * tasks that it spawns from now on. Any thread may call this, also while it runs. Inside a tree, it is still
     * cancelled with that tree.
     *
     * @return false if a shutdown has cancelled it already
     */
    boolean spareAtShutdown();

    /**
     * Returns true if its tree has done something that cannot be undone, such as a commit. In an all-or-nothing root,
     * more than 50 ms outside gates and covered calls count too, since they may hide that.
     */
    boolean hasEffects();

    /**
     * Returns the last {@link OverloadedException} or {@link DeadlineExceededException} that was thrown inside it, to
     * work that is not optional, even if the code has caught that. Returns null if there was none.
     */
    @Nullable RuntimeException lastRefusalOrTimeout();

    /**
     * Lets the work be shed under overload, and sheds it now if {@code route} needs something that is
     * overloaded. Call it in the body, before the work has cost anything, and again if a more exact route is known
     * later. It may wait for its turn, at the processors or at its route's automatic limit.
     *
     * <p><b>Cancellation.</b> A wait ends with {@link TaskCancelledException}.
     *
     * @param route the sort of work, out of a bounded set, such as {@code GET /products/{id}}
     * @param repeatable whether the client can safely try again. If not, the work is shed here or not at all, unless
     *     it is {@link #allOrNothing} and has had no effect yet.
     * @throws OverloadedException if it is shed
     * @throws IllegalStateException unless the calling thread is running it
     */
    void admit(String route, boolean repeatable);

    /**
     * Runs {@code body} on this thread as {@link TaskRuntime#scope(String, Duration, CheckedFunction)} does.
     *
     * <p><b>Cancellation.</b> As for a scope. The thread leaves without an interrupt of this root's.
     *
     * @throws TaskAbortedException if {@link #cancel} cut it short
     * @throws DeadlineExceededException if its timeout did
     * @throws OverloadedException outside a tree, if shutdown is past its drain
     * @throws IllegalStateException if it has been run before
     */
    <T extends @Nullable Object, X extends Throwable> T call(CheckedFunction<Scope, T, X> body) throws X;

    /** {@link #call} for a body that returns nothing. */
    default <X extends Throwable> void run(CheckedConsumer<Scope, X> body) throws X {
        this.<@Nullable Void, X>call(scope -> {
            body.accept(scope);
            return null;
        });
    }

    /**
     * Cancels its tree, without waiting. If it has not begun, its body will not run.
     *
     * @return false if it has ended, failed or been cancelled already
     */
    boolean cancel();

    /**
     * Cancels it because its client has gone. An all-or-nothing root is cancelled as soon as its deadline could cut it,
     * and at the latest after the {@linkplain TaskRuntimeBuilder#overrun overrun}. If such a root has an effect before
     * it runs, call this once it does.
     *
     * @return true if this call has cancelled it
     */
    boolean abandon();

    /**
     * Lets its work go on after its body has returned. Call it in the body, once. From then on it waits for the jobs
     * with a result that it has submitted, and it ends with the {@link AsyncRoot}.
     *
     * @param onCut runs on another thread if its deadline, or a client that has gone, cuts it. It must see to the end.
     * @throws IllegalStateException unless its body is running, and has not called this before
     */
    AsyncRoot startAsync(Runnable onCut);

    /** Makes it the last part of {@code earlier}, whose priority and tenant it takes, and as which it is counted. */
    RootScope resuming(AsyncRoot earlier);

    /** Has its {@link RootProfile} count it as if it had thrown {@code failure}, which a handler has answered. */
    void noteAnswered(Throwable failure);

    /** What it is called now. */
    String name();

    /** Changes its name, for work whose route is known only once it has begun. */
    void rename(String name);
}
