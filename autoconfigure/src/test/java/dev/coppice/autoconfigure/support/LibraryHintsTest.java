package dev.coppice.autoconfigure.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.junit.jupiter.api.Test;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.web.client.RestClient;

class LibraryHintsTest {

    @Test
    void everyNamedTypeExistsAndAProxyIsAsHinted() {
        RuntimeHints hints = new RuntimeHints();
        List<RuntimeHintsRegistrar> libraries = AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
                .filter(LibraryHints.class::isInstance).toList();
        assertThat(libraries).hasSize(9);
        for (RuntimeHintsRegistrar library : libraries) {
            library.registerHints(hints, getClass().getClassLoader());
            for (String list : List.of("proxied", "lookedInto")) {
                assertThat((List<?>) ReflectionTestUtils.getField(library, list)).allSatisfy(name ->
                        assertThat(RuntimeHintsPredicates.reflection().onType(
                                Class.forName(name.toString().replaceAll(".*,", "")))).accepts(hints));
            }
        }
        Object proxy = Proxies.around(RestClient.Builder.class, RestClient.builder(), MethodInvocation::proceed);
        assertThat(RuntimeHintsPredicates.proxies().forInterfaces(proxy.getClass().getInterfaces())).accepts(hints);
    }
}
