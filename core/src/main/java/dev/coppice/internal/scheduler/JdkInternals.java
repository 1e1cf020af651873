package dev.coppice.internal.scheduler;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.util.Bodies;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** All of Coppice's reflection on the JDK. It works only where the application has opened {@code java.lang}. */
final class JdkInternals {

    static final String FLAG = "--add-opens java.base/java.lang=ALL-UNNAMED";

    private static final String POLLER = "sun.nio.ch.Poller";
    private static final @Nullable Access ACCESS;
    private static final @Nullable String OBSTACLE;

    static {
        Access access = null;
        String obstacle = "java.lang is not open";
        if (Object.class.getModule().isOpen("java.lang", JdkInternals.class.getModule())) {
            try {
                access = probe();
                obstacle = null;
            } catch (Throwable changed) {
                obstacle = "this JDK's virtual threads take no custom scheduler (" + changed + ")";
            }
        }
        ACCESS = access;
        OBSTACLE = obstacle;
    }

    private JdkInternals() {}

    private static Access probe() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
        MethodHandle newBuilder = lookup.findConstructor(
                Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder"),
                MethodType.methodType(void.class, Executor.class));
        MethodHandle carrier =
                lookup.findStatic(Thread.class, "currentCarrierThread", MethodType.methodType(Thread.class));
        Executor jdkScheduler = (Executor) lookup.findStatic(
                Class.forName("java.lang.VirtualThread"), "defaultScheduler", MethodType.methodType(Executor.class))
                .invoke();
        Class.forName(POLLER, false, null);
        Class<?> map = Class.forName("java.lang.ThreadLocal$ThreadLocalMap");
        return new Access(newBuilder, carrier, jdkScheduler, lookup.findVarHandle(Thread.class, "threadLocals", map),
                lookup.findVarHandle(Thread.class, "inheritableThreadLocals", map),
                lookup.findStatic(ThreadLocal.class, "createInheritedMap", MethodType.methodType(map, map)));
    }

    /** Why a custom scheduler cannot be had, or null if it can. */
    static @Nullable String obstacle() {
        return OBSTACLE;
    }

    static ThreadFactory threadsOn(Executor scheduler) {
        try {
            return ((Thread.Builder) requireNonNull(ACCESS).newBuilder.invoke(scheduler)).factory();
        } catch (Throwable failure) {
            throw new IllegalStateException("Could not build virtual threads on " + scheduler, failure);
        }
    }

    /** Makes virtual threads on the JDK's scheduler, even for a caller that runs on another. */
    static ThreadFactory threadsOnJdkScheduler() {
        return ACCESS == null ? Thread.ofVirtual().factory() : threadsOn(ACCESS.jdkScheduler);
    }

    /** Starts the JDK's socket pollers on the caller's scheduler, unless they have started. */
    static void startPollers() {
        try {
            Class.forName(POLLER);
        } catch (ClassNotFoundException foundByTheProbe) {
            throw new IllegalStateException(foundByTheProbe);
        }
    }

    static Executor jdkScheduler() {
        return requireNonNull(ACCESS).jdkScheduler;
    }

    /** The platform thread that is executing the caller. */
    static Thread currentCarrier() {
        try {
            return (Thread) requireNonNull(ACCESS).carrier.invokeExact();
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** The thread-locals that a thread would inherit if the caller made it now. */
    static @Nullable Object inheritance() {
        Object own = requireNonNull(ACCESS).inheritables.get(Thread.currentThread());
        try {
            return own == null ? null : ACCESS.inherit.invoke(own);
        } catch (Throwable fromChildValue) {
            throw Bodies.<RuntimeException>rethrow(fromChildValue);
        }
    }

    /** Leaves the caller with no thread-locals but an {@link #inheritance}. */
    static void replaceThreadLocals(@Nullable Object inheritance) {
        requireNonNull(ACCESS).locals.set(Thread.currentThread(), (Object) null);
        ACCESS.inheritables.set(Thread.currentThread(), inheritance);
    }

    private record Access(
            MethodHandle newBuilder, MethodHandle carrier, Executor jdkScheduler, VarHandle locals,
            VarHandle inheritables, MethodHandle inherit) {}
}
