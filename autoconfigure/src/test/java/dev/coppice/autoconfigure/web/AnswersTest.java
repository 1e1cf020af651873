package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** What a client is told, in an application with its own exception handler, security and interceptors. */
@ExtendWith(OutputCaptureExtension.class)
class AnswersTest {
    private static App app;

    @BeforeAll
    static void start() {
        app = App.start(List.of(Application.class, Pages.class, CatchAll.class), "coppice.limits.one.permits=1",
                "coppice.web.request-timeout=1h", "coppice.web.paths[0].pattern=/short/**",
                "coppice.web.paths[0].request-timeout=500ms");
        app.get("/whole");
        app.get("/secured", "Authorization", basic("known"));
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static String basic(String user) {
        return "Basic " + HttpHeaders.encodeBasicAuth(user, "secret", null);
    }

    @ParameterizedTest
    @CsvSource({"entity, 504, 503", "error, 504, 503", "view, 504, 503", "teapot, 418, 418"})
    void aHandlerForEveryExceptionSeesThemAndOnlyIts500IsCorrected(String style, int late, int refused) {
        for (String path : List.of("/short/hang", "/own-deadline", "/overloaded")) {
            HttpResponse<String> answer = app.get(path + "?style=" + style);
            assertThat(answer.statusCode()).isEqualTo(path.equals("/overloaded") ? refused : late);
            assertThat(answer.headers().firstValue("Retry-After").isPresent()).isEqualTo(answer.statusCode() == 503);
            assertThat(answer.headers().firstValue("X-Seen").orElseThrow())
                    .isEqualTo(path.equals("/overloaded") ? "OverloadedException" : "DeadlineExceededException");
        }
    }

    @Test
    void anyOtherFailureKeepsIts500() {
        assertThat(app.get("/broken?style=entity").statusCode()).isEqualTo(500);
    }

    @Test
    void aDeadlineDuringTheUserLookupIsNoWrongPassword() throws Exception {
        HttpResponse<String> late = app.get("/short/secured", "Authorization", basic("slow"));
        assertThat(late.statusCode()).isEqualTo(504);
        assertThat(late.headers().firstValue("WWW-Authenticate")).isEmpty();
        assertThat(app.client().send(HttpRequest.newBuilder(app.uri("/short/login"))
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("username=slow&password=secret")).build(),
                HttpResponse.BodyHandlers.discarding()).statusCode()).isEqualTo(504);
        assertThat(app.get("/secured", "Authorization", basic("nobody")).statusCode()).isEqualTo(401);
        assertThat(app.get("/secured", "Authorization", basic("known")).statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"interceptor", "filter"})
    void aDeadlineAfterACompleteAnswerBreaksNothingAndIsNoError(String where, CapturedOutput log) {
        int before = log.length();
        assertThat(app.get("/short/whole?flush&linger=" + where).body()).isEqualTo("[1,2]");
        assertThat(app.get("/short/whole?linger=" + where).statusCode()).as("before it is sent").isEqualTo(504);
        assertThat(log.toString().substring(before)).doesNotContain("ERROR");
    }

    @Test
    void theLocaleReachesChildrenAndOutlivesTheRequest() {
        assertThat(app.get("/locale", "Accept-Language", "de-CH").body()).isEqualTo("de_CH");
        Pages pages = app.bean(Pages.class);
        pages.requestEnded.complete(null);
        assertThat(pages.later.join()).hasToString("de_CH");
    }

    @EnableAutoConfiguration
    @EnableWebSecurity
    static class Application implements WebMvcConfigurer {
        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.csrf(csrf -> csrf.disable()).httpBasic(Customizer.withDefaults())
                    .formLogin(form -> form.loginProcessingUrl("/short/login"))
                    .authorizeHttpRequests(requests -> requests.requestMatchers("/secured", "/short/secured")
                            .authenticated().anyRequest().permitAll()).build();
        }

        @Bean
        UserDetailsService users(JdbcTemplate jdbc) {
            return name -> {
                long rows = name.equals("slow") ? 1L << 40 : 1;
                jdbc.execute("select sum(x * x % 7) from system_range(1, " + rows + ")");
                return User.withUsername(name).password(name.equals("known") ? "{noop}secret" : "{noop}other").build();
            };
        }

        @Bean
        Filter lingering() {
            return (request, response, chain) -> {
                chain.doFilter(request, response);
                linger("filter", request, response);
            };
        }

        private static void linger(String where, ServletRequest request, ServletResponse response) throws IOException {
            if (request.getParameter("flush") != null) {
                response.flushBuffer();
            }
            if (where.equals(request.getParameter("linger"))) {
                throw new IOException(catchThrowable(Support::waitForever));
            }
        }

        @Override
        public void addInterceptors(InterceptorRegistry registry) {
            registry.addInterceptor(new HandlerInterceptor() {
                @Override
                public void postHandle(HttpServletRequest request, HttpServletResponse response, Object handler,
                        ModelAndView view) throws IOException {
                    linger("interceptor", request, response);
                }
            });
        }
    }

    @RestController
    static class Pages {
        final CompletableFuture<Void> requestEnded = new CompletableFuture<>();
        volatile Task<Locale> later;

        @Autowired
        TaskRuntime runtime;

        @GetMapping({"/whole", "/short/whole", "/secured", "/short/secured"})
        List<Integer> whole() {
            return List.of(1, 2);
        }

        @GetMapping("/short/hang")
        Object hang() throws InterruptedException {
            return waitForever();
        }

        @GetMapping("/own-deadline")
        Object ownDeadline() throws InterruptedException {
            return runtime.scope("page", ofMillis(1), _ -> waitForever());
        }

        @GetMapping("/overloaded")
        Object overloaded() {
            return runtime.limit("one").call(() -> runtime.limit("one").call(() -> "nested"));
        }

        @GetMapping("/broken")
        Object broken() {
            throw new IllegalStateException();
        }

        @GetMapping("/locale")
        String locale() {
            later = runtime.spawnRoot("later", () -> {
                requestEnded.join();
                return LocaleContextHolder.getLocale();
            });
            return runtime.scope("page", scope ->
                    scope.spawnBlocking("child", () -> LocaleContextHolder.getLocale().toString()).join());
        }
    }

    @ControllerAdvice
    static class CatchAll {
        @ExceptionHandler(Exception.class)
        Object any(Exception failure, HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setHeader("X-Seen", failure.getClass().getSimpleName());
            return switch (request.getParameter("style")) {
                case "entity" -> ResponseEntity.internalServerError().body("sorry");
                case "teapot" -> ResponseEntity.status(418).body("sorry");
                case "view" -> {
                    ModelAndView view = new ModelAndView((_, _, page) -> page.getWriter().print("sorry"));
                    view.setStatus(HttpStatus.INTERNAL_SERVER_ERROR);
                    yield view;
                }
                default -> {
                    response.sendError(500);
                    yield new ModelAndView();
                }
            };
        }
    }
}
