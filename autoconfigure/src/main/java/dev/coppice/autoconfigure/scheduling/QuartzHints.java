package dev.coppice.autoconfigure.scheduling;

import dev.coppice.autoconfigure.support.LibraryHints;
import java.util.List;

/** What a native image must know of Quartz. */
final class QuartzHints extends LibraryHints {
    QuartzHints() {
        super(
                List.of(),
                List.of(
                        "org.springframework.scheduling.quartz.SchedulerFactoryBean",
                        "org.quartz.impl.JobExecutionContextImpl"));
    }
}
