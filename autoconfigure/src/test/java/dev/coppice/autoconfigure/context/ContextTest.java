package dev.coppice.autoconfigure.context;

import static dev.coppice.autoconfigure.Support.runner;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.TaskRuntime;
import io.micrometer.context.ContextRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.context.request.RequestAttributesThreadLocalAccessor;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

class ContextTest {
    @AfterEach
    void clear() {
        MDC.clear();
        SecurityContextHolder.clearContext();
        RequestContextHolder.resetRequestAttributes();
    }

    private static String seen() {
        Authentication user = SecurityContextHolder.getContext().getAuthentication();
        return MDC.get("order") + " " + (user == null ? null : user.getName());
    }

    private static void become(String name) {
        MDC.put("order", name);
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(name, ""));
    }

    private static String seeAndChange() {
        String seen = seen();
        become("child");
        return seen;
    }

    @Test
    void childrenGetCopiesAndLeaveNothingOnAPoolThread() {
        runner().withPropertyValues("coppice.blocking.max-threads=1").run(context -> {
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            become("parent");
            runtime.runScope("request", scope -> {
                for (int sibling = 0; sibling < 2; sibling++) {
                    assertThat(scope.spawn("a", () -> seeAndChange()).join()).isEqualTo("parent parent");
                    assertThat(scope.spawnBlocking("b", () -> seeAndChange()).join()).isEqualTo("parent parent");
                }
            });
            assertThat(seen()).isEqualTo("parent parent");
            clear();
            for (int job = 0; job < 2; job++) {
                assertThat(runtime.root("next").spawnBlocking(() -> seeAndChange()).join()).isEqualTo("null null");
            }
        });
    }

    @Test
    void theApplicationsDecoratorsGoAroundEachTaskOnce() {
        ThreadLocal<String> tenant = ThreadLocal.withInitial(() -> "none");
        TaskDecorator carrying = task -> {
            String carried = tenant.get() + "+";
            return () -> {
                tenant.set(carried);
                task.run();
                tenant.remove();
            };
        };
        runner().withPropertyValues("spring.threads.virtual.enabled=true").withBean(TaskDecorator.class, () -> carrying)
                .run(context -> {
                    tenant.set("shop");
                    context.getBean(TaskRuntime.class).runScope("request", scope -> {
                        assertThat(scope.spawn("virtual", () -> tenant.get()).join()).isEqualTo("shop+");
                        assertThat(scope.spawnBlocking("platform", () -> tenant.get()).join()).isEqualTo("shop+");
                        assertThatThrownBy(scope.task("failing").optional().spawn(() -> Integer.parseInt("x"))::join)
                                .isInstanceOf(NumberFormatException.class);
                    });
                    assertThat(context.getBean("applicationTaskExecutor", AsyncTaskExecutor.class)
                            .submit(tenant::get).get()).isEqualTo("shop+");
                });
    }

    @Test
    void theObservationReachesAChildAndTheRequestDoesNot() {
        ContextRegistry.getInstance().registerThreadLocalAccessor(new RequestAttributesThreadLocalAccessor());
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(_ -> true);
        RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(new MockHttpServletRequest()));
        runner().run(context -> {
            Observation parent = Observation.createNotStarted("parent", registry);
            parent.observe(() -> context.getBean(TaskRuntime.class).runScope("request", scope ->
                    scope.spawn("child", () -> {
                        assertThat(registry.getCurrentObservation()).isSameAs(parent);
                        assertThat(RequestContextHolder.getRequestAttributes()).isNull();
                    })));
        });
    }
}
