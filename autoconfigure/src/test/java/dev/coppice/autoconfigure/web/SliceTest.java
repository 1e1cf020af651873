package dev.coppice.autoconfigure.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.Support;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@WebMvcTest
@DirtiesContext // Or its watchdog would go on relieving the stalls of other tests.
class SliceTest {
    @Test
    void aWebMvcSliceHasARuntime(@Autowired MockMvcTester mvc) {
        assertThat(mvc.get().uri("/slice")).hasBodyTextEqualTo("GET /slice > page");
    }

    @SpringBootConfiguration
    @RestController
    static class Application {
        @Autowired
        TaskRuntime runtime;

        @GetMapping("/slice")
        String slice() {
            return runtime.scope("page", _ -> Support.path());
        }
    }
}
