package dev.coppice.sample.jobs;

import dev.coppice.channel.ChannelClosedException;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Where jobs enter the pipeline. */
@RestController
class JobController {
    private final JobPipeline pipeline;

    JobController(JobPipeline pipeline) {
        this.pipeline = pipeline;
    }

    @PostMapping("/jobs")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Map<String, Long> submit() {
        return Map.of("id", pipeline.submit());
    }

    @GetMapping("/jobs")
    JobPipeline.Progress progress() {
        return pipeline.progress();
    }

    @ExceptionHandler(ChannelClosedException.class)
    ProblemDetail draining() {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, "This instance is shutting down.");
    }
}
