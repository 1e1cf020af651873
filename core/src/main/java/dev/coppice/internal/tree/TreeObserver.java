package dev.coppice.internal.tree;

import dev.coppice.Body;
import dev.coppice.spi.Leaf;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** How the test kit follows tasks, root scopes and leaves. Unless a test is running, there is none. */
public abstract class TreeObserver {

    private static volatile @Nullable TreeObserver current;

    /** Sets the one observer of this JVM, or removes it. */
    public static void install(@Nullable TreeObserver next) {
        current = next;
    }

    public static @Nullable TreeObserver current() {
        return current;
    }

    /**
     * Cancels {@code node} as if a timeout of its own had passed just now. Returns false, and does nothing, if it is an
     * all-or-nothing root that cannot be cut at this moment.
     */
    public static boolean timeOut(Node node) {
        return new Deadline(node, node.age(), null).expire();
    }

    /** The calling thread is spawning {@code task}. Returns what to run in place of its body. */
    public abstract <T extends @Nullable Object> Callable<T> spawning(Node task, Callable<T> body);

    /** Runs the body of a root scope, which the calling thread has entered. */
    public abstract <T extends @Nullable Object, X extends Throwable> T runRoot(Node root, Body<T, X> body) throws X;

    /** Runs the body of a leaf, which the calling thread has entered. */
    public abstract <T extends @Nullable Object, X extends Throwable> T runLeaf(Leaf leaf, Body<T, X> body) throws X;
}
