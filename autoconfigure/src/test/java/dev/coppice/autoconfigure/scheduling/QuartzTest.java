package dev.coppice.autoconfigure.scheduling;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.ShutdownReport;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.Extensions;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.InterruptableJob;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.listeners.TriggerListenerSupport;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.quartz.autoconfigure.SchedulerFactoryBeanCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.quartz.QuartzJobBean;

class QuartzTest {
    private static final JobKey KEY = new JobKey("job");

    private static App start(String... settings) {
        return App.start(Diary.class, Stream.concat(Stream.of(settings),
                Stream.of("test.with=quartz", "spring.main.web-application-type=none")).toArray(String[]::new));
    }

    private static Diary run(App app, Class<? extends Job> job, boolean recovered) throws SchedulerException {
        app.bean(Scheduler.class).scheduleJob(
                JobBuilder.newJob(job).withIdentity(KEY).requestRecovery(recovered).build(),
                TriggerBuilder.newTrigger().startNow().build());
        Diary diary = app.bean(Diary.class);
        eventually(() -> !diary.events.isEmpty());
        return diary;
    }

    @Test
    void theDrainWaitsForARunningJob() throws Exception {
        App app = start("coppice.shutdown.timeout=1h");
        Diary diary = run(app, Report.class, false);
        Scheduler scheduler = app.bean(Scheduler.class);
        Thread closer = Thread.ofPlatform().start(app::close);
        eventually(() -> scheduler.isInStandbyMode() && closer.getState() == Thread.State.TIMED_WAITING);
        diary.release.complete(null);
        closer.join();
        assertThat(diary.events).containsExactly("began Report", "ended", "beans closed");
        assertThat(diary.runtime.shutdown(Duration.ZERO).finished()).isOne();
    }

    @Test
    void aJobThatOutlastsTheDrainIsInterruptedByItsOwnMethodAndReported() throws Exception {
        App app = start("coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms");
        Diary diary = run(app, Stoppable.class, false);
        app.close();
        assertThat(diary.events).containsExactly("began Stoppable", "ended", "beans closed");
        assertThat(diary.runtime.shutdown(Duration.ZERO)).returns(1L, ShutdownReport::cancelled);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void aJobThatQuartzWouldWaitForOrRecoverIsNotCancelled(boolean awaited, boolean recovered) throws Exception {
        App app = start("coppice.shutdown.timeout=60s", "coppice.shutdown.cleanup=59900ms",
                "spring.quartz.wait-for-jobs-to-complete-on-shutdown=" + awaited);
        Diary diary = run(app, Report.class, recovered);
        Thread closer = Thread.ofPlatform().start(app::close);
        eventually(() -> Extensions.of(diary.runtime).diagnostics().summary()
                .state() == RuntimeSnapshot.State.CANCELLING);
        diary.release.complete(null);
        closer.join();
        assertThat(diary.events).containsExactly("began Report", "ended", "beans closed");
        assertThat(diary.runtime.shutdown(Duration.ZERO).isClean()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"true, Stoppable", "false, no tree"})
    void listenersInterruptsAndRefiresAreAsWithoutCoppice(boolean on, String path) throws Exception {
        try (App app = start("coppice.scheduling.enabled=" + on)) {
            Scheduler scheduler = app.bean(Scheduler.class);
            app.bean(Diary.class).refires = 1;
            Diary diary = run(app, Stoppable.class, false);
            assertThat(scheduler.interrupt(KEY)).isTrue();
            eventually(() -> diary.events.size() == 4);
            assertThat(diary.events).containsExactly("began " + path, "ended", "began no tree", "ended");
            assertThat(diary.seenByListener).containsExactly(Stoppable.class, Stoppable.class);
        }
    }

    static class Diary {
        final List<String> events = new CopyOnWriteArrayList<>();
        final CompletableFuture<Void> release = new CompletableFuture<>();
        final List<Class<?>> seenByListener = new CopyOnWriteArrayList<>();
        volatile int refires;
        @Autowired
        TaskRuntime runtime;

        @Bean
        SchedulerFactoryBeanCustomizer ownListener() {
            return factory -> factory.setGlobalTriggerListeners(new TriggerListenerSupport() {
                @Override
                public String getName() {
                    return "own";
                }

                @Override
                public void triggerFired(Trigger trigger, JobExecutionContext context) {
                    seenByListener.add(context.getJobInstance().getClass());
                }
            });
        }

        @PreDestroy
        void close() {
            events.add("beans closed");
        }
    }

    static class Report extends QuartzJobBean {
        @Autowired
        Diary diary;

        @Override
        protected void executeInternal(JobExecutionContext context) throws JobExecutionException {
            diary.events.add("began " + Support.path());
            diary.release.join();
            diary.events.add("ended");
            if (context.getRefireCount() < diary.refires) {
                throw new JobExecutionException(true);
            }
        }
    }

    static class Stoppable extends Report implements InterruptableJob {
        @Override
        public void interrupt() {
            diary.release.complete(null);
        }
    }
}
