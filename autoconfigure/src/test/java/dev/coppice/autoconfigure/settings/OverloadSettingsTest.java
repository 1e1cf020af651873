package dev.coppice.autoconfigure.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import dev.coppice.spi.InvalidSettingException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.client.RestClientResponseException;

class OverloadSettingsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            coppice.web.shedding.enabled=true coppice.web.enabled=false | but coppice.web.enabled is false
            coppice.web.shedding.enabled=maybe | Set it to true or false
            coppice.limits.a.adaptive=true coppice.limits.a.max-wait=0 | Remove coppice.limits.a.max-wait
            coppice.limits.a.adaptive=true coppice.limits.a.permits=0 | coppice.limits.a.permits
            coppice.limits.a.adaptive=false | or coppice.limits.a.adaptive=true
            coppice.web.paths[0].pattern=/a coppice.web.paths[0].priority=high | one of [critical, normal, sheddable]
            coppice.web.tenant-header=X-Tenant: | Set it to a header name
            """)
    void aWrongSettingStopsStartUpWithItsRemedy(String properties, String message) {
        assertThatThrownBy(() -> App.start(Object.class, properties.split(" ")).close())
                .hasRootCauseInstanceOf(InvalidSettingException.class).rootCause().hasMessageContaining(message);
    }

    @Test
    void aReactiveApplicationCannotShed() {
        assertThatThrownBy(() -> App.start(Object.class, "spring.main.web-application-type=reactive",
                "coppice.web.shedding.enabled=true").close()).rootCause().hasMessageContaining("reactive application");
    }

    @ParameterizedTest
    @CsvSource({"429,1", "503,1", "500,8", "404,8"})
    void anAdaptiveLimitHasPermitsAsItsCeilingAndHeedsHttp(int status, int permitsAfterwards) {
        Support.runner().withPropertyValues("coppice.limits.a.adaptive=true", "coppice.limits.a.permits=8")
                .run(context -> {
                    Limit limit = context.getBean(TaskRuntime.class).limit("a");
                    RuntimeException answer = new RestClientResponseException("", status, "", null, null, null);
                    for (int call = 0; call < 5; call++) {
                        assertThatThrownBy(() -> limit.run(() -> {
                            throw answer;
                        })).isSameAs(answer);
                    }
                    assertThat(limit.permits()).isEqualTo(permitsAfterwards);
                });
    }
}
