package dev.coppice.autoconfigure.web.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.web.CoppiceWebAutoConfiguration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.servlet.FilterRegistrationBean;

class StepsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        test.nothing=more                                  | Async Problem Root
        coppice.web.tenant-header=X-Tenant                 | Classify Async Problem Root
        coppice.web.max-in-flight=1                        | Admission Async Problem Root
        coppice.web.paths[0].max-in-flight=1               | Admission Async Problem Root
        coppice.web.paths[0].cancel-on-disconnect=true     | Async Problem Disconnect Root
        coppice.web.shedding.enabled=true                  | Async Problem Root Shedding Downstream
        coppice.propagation.accept=true                    | Async Problem Root Downstream Deadline
        coppice.web.paths[0].request-timeout=1s            | Async Problem Root Deadline
        coppice.web.deadline-header.accept=true            | Async Problem Root Deadline
        management.endpoint.runtimetuning.access=read-only | Admission Async Problem Root Shedding Downstream Deadline
        """)
    void aStepIsPresentOnlyIfItIsConfiguredOrCanBeTurnedOn(String setting, String expected) {
        new WebApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(CoppiceAutoConfiguration.class, CoppiceWebAutoConfiguration.class))
                .withPropertyValues("coppice.web.paths[0].pattern=/a", setting).run(context -> {
                    RequestScopeFilter filter = (RequestScopeFilter)
                            context.getBean("coppiceRequestFilter", FilterRegistrationBean.class).getFilter();
                    assertThat(filter.steps(context)).map(step -> step.getClass().getSimpleName().replace("Step", ""))
                            .containsExactly(expected.split(" "));
                });
    }
}
