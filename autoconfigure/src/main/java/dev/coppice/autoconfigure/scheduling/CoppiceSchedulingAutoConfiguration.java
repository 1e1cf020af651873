package dev.coppice.autoconfigure.scheduling;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.spi.Extensions;
import org.quartz.Job;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;

/** Makes each {@code @Scheduled} run and Quartz job a root scope, on whichever scheduler the application uses. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("scheduling")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceSchedulingAutoConfiguration {

    /** It comes after the application's own configurers, and so wraps the scheduler that they chose. */
    @Bean
    SchedulingConfigurer coppiceSchedulingConfigurer(TaskRuntime runtime) {
        return registrar -> {
            TaskScheduler chosen = registrar.getScheduler();
            if (chosen != null) {
                Timetable timetable = new Timetable();
                Extensions extensions = Extensions.of(runtime);
                extensions.addFindings(() -> timetable.findings(extensions.diagnostics().samplePeriod()));
                registrar.setTaskScheduler(new ScopedTaskScheduler(chosen, runtime, timetable));
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({Job.class, SchedulerFactoryBean.class})
    static class Quartz {

        @Bean
        static QuartzJobs coppiceQuartzJobs(ObjectProvider<TaskRuntime> runtime) {
            return new QuartzJobs(runtime);
        }
    }
}
