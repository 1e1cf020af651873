package dev.coppice.internal.scheduler;

/** The {@code coppice} scheduler was asked for, in a JVM that does not allow it. */
public final class SchedulerUnavailableException extends IllegalStateException {

    public static final String REMEDY = "Start the JVM with " + JdkInternals.FLAG
            + ", put 'Add-Opens: java.base/java.lang' in the jar's manifest, or set the type to auto.";

    private final String problem;

    SchedulerUnavailableException(String problem) {
        super(problem + " " + REMEDY);
        this.problem = problem;
    }

    public String problem() {
        return problem;
    }
}
