package dev.coppice.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.client.RestClient;

class IntegrationHintsTest {

    @Test
    void everyNamedTypeExistsAndAProxyIsAsHinted() {
        RuntimeHints hints = new RuntimeHints();
        new CoppiceHints().registerHints(hints, getClass().getClassLoader());
        for (String list : List.of("PROXIED", "LOOKED_INTO")) {
            assertThat((List<?>) ReflectionTestUtils.getField(IntegrationHints.class, list)).allSatisfy(name ->
                    assertThat(RuntimeHintsPredicates.reflection().onType(
                            Class.forName(name.toString().replaceAll(".*,", "")))).accepts(hints));
        }
        Object proxy = Proxies.around(RestClient.Builder.class, RestClient.builder(), MethodInvocation::proceed);
        assertThat(RuntimeHintsPredicates.proxies().forInterfaces(proxy.getClass().getInterfaces())).accepts(hints);
    }
}
