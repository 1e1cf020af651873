package dev.coppice.autoconfigure.scheduling;

import dev.coppice.RootScope;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.quartz.InterruptableJob;
import org.quartz.Job;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerListener;
import org.quartz.listeners.TriggerListenerSupport;
import org.quartz.spi.JobFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanInitializationException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;

/** Makes each run of a Quartz job a root. Quartz's listeners, and its store's own SQL, stay outside it. */
record QuartzJobs(ObjectProvider<TaskRuntime> runtimes) implements BeanPostProcessor {

    /** Quartz calls its listeners in the order in which they were added. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof SchedulerFactoryBean factory) {
            Stream<TriggerListener> own = setting(factory, "globalTriggerListeners") instanceof TriggerListener[] given
                    ? Stream.of(given) : Stream.empty();
            factory.setGlobalTriggerListeners(
                    Stream.concat(Stream.of(new Unwrapper()), own).toArray(TriggerListener[]::new));
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof SchedulerFactoryBean factory && setting(factory, "jobFactory") instanceof JobFactory own) {
            TaskRuntime runtime = runtimes.getObject();
            boolean awaited = Boolean.TRUE.equals(setting(factory, "waitForJobsToCompleteOnShutdown"));
            try {
                factory.getScheduler().setJobFactory(
                        (bundle, scheduler) -> new RootedJob(own.newJob(bundle, scheduler), runtime, awaited));
            } catch (SchedulerException failure) {
                throw new BeanInitializationException("Could not cover the jobs of '" + name + "'.", failure);
            }
        }
        return bean;
    }

    private static @Nullable Object setting(SchedulerFactoryBean factory, String field) {
        return new DirectFieldAccessor(factory).getPropertyValue(field);
    }

    private record RootedJob(Job job, TaskRuntime runtime, boolean awaited) implements Job {

        @Override
        public void execute(JobExecutionContext context) throws JobExecutionException {
            JobDetail detail = context.getJobDetail();
            RootScope root = runtime.rootScope(RootScope.SCHEDULED, nameOf(detail));
            if (awaited || detail.requestsRecovery()) { // Quartz would take a cancelled job for complete.
                root.spareAtShutdown();
            }
            root.<JobExecutionException>run(_ -> {
                if (job instanceof InterruptableJob stoppable) {
                    Tasks.<@Nullable Void, JobExecutionException>onCancel(stoppable::interrupt, () -> {
                        job.execute(context);
                        return null;
                    });
                } else {
                    job.execute(context);
                }
            });
        }

        /** A job's key often has an id in it. */
        private static String nameOf(JobDetail detail) {
            return detail.getJobClass().getPackageName().startsWith("org.springframework.")
                    ? detail.getKey().getName() : detail.getJobClass().getSimpleName();
        }
    }

    /**
     * Applications cast {@code getJobInstance()}, and Quartz interrupts it. Quartz has taken the job that it will run
     * by the time that it tells its listeners, so the application's own job can then go back in its place.
     */
    private static final class Unwrapper extends TriggerListenerSupport {

        @Override
        public String getName() {
            return "coppice";
        }

        @Override
        public void triggerFired(Trigger trigger, JobExecutionContext context) {
            if (context.getJobInstance() instanceof RootedJob rooted) {
                new DirectFieldAccessor(context).setPropertyValue("job", rooted.job);
            }
        }
    }
}
