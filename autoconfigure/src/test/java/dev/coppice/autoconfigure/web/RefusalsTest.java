package dev.coppice.autoconfigure.web;

import static dev.coppice.autoconfigure.Support.waitForever;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.Tasks;
import dev.coppice.autoconfigure.App;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.autoconfigure.error.ErrorViewResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;

/** Who is blamed for a refusal, and what a browser sees, in an application with security and a servlet path. */
@ParameterizedClass(name = "{0}, virtual threads: {1}")
@CsvSource({"tomcat,true", "tomcat,false", "jetty,true"})
class RefusalsTest {

    private static final String HTML = "text/html,application/xhtml+xml,*/*;q=0.8";
    private static App app;

    @Parameter(0)
    String server;
    @Parameter(1)
    boolean virtual;

    @BeforeParameterizedClassInvocation
    static void start(String server, boolean virtual) {
        app = App.start(List.of(App.WithoutDatabase.class, Shop.class), "test.server=" + server,
                "spring.threads.virtual.enabled=" + virtual, "spring.mvc.servlet.path=/api",
                "coppice.limits.one.permits=1", "coppice.web.paths[0].pattern=/report",
                "coppice.web.paths[0].request-timeout=1h", "coppice.web.paths[1].pattern=/api/export",
                "coppice.web.paths[1].request-timeout=2h", "coppice.web.paths[2].pattern=/hang",
                "coppice.web.paths[2].request-timeout=100ms");
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        app.close();
    }

    private static String basic(String user) {
        return "Basic " + HttpHeaders.encodeBasicAuth(user, "secret", null);
    }

    private static void assertIsRefused(HttpResponse<String> answer) {
        assertThat(answer.statusCode()).isEqualTo(503);
        assertThat(answer.headers().map()).containsKey("retry-after").doesNotContainKey("www-authenticate");
    }

    @Test
    void aRefusedUserLookupIsNoWrongPassword() {
        assertIsRefused(app.get("/api/secured", "Authorization", basic("refused")));
        assertThat(app.get("/api/secured", "Authorization", basic("late")).statusCode()).isEqualTo(504);
        assertThat(app.get("/api/secured", "Authorization", basic("stranger")).statusCode()).isEqualTo(401);
        assertThat(app.get("/api/secured", "Authorization", basic("ann")).statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "exception"})
    void norIsOneThatAHandlerSwallowsAMissingResource(String style) {
        assertIsRefused(app.get("/api/swallowed?style=" + style));
    }

    @ParameterizedTest
    @CsvSource({"fallback,200", "deliberate,429", "optional,404"})
    void anAnswerThatTheRefusalDoesNotExplainStands(String style, int status) {
        assertThat(app.get("/api/swallowed?style=" + style).statusCode()).isEqualTo(status);
    }

    @Test
    void aBrowserGetsTheApplicationsErrorPage() {
        HttpResponse<String> refused = app.get("/api/refused", "Accept", HTML, "X-Open", "1");
        assertIsRefused(refused);
        assertThat(refused.body()).isEqualTo("<h1>Our page for 503</h1>");
        HttpResponse<String> late = app.get("/api/hang", "Accept", HTML, "X-Open", "1");
        assertThat(late.statusCode() + late.body()).isEqualTo("504<h1>Our page for 504</h1>");
        assertThat(app.get("/api/refused").headers().firstValue("Content-Type")).contains("application/problem+json");
    }

    @Test
    void itKeepsItsStatusIfSecurityDeniesThatPage() {
        assertIsRefused(app.get("/api/refused", "Accept", HTML));
    }

    @Test
    void aRuleMatchesWithOrWithoutTheServletsPath() {
        assertThat(app.get("/api/report").body()).isEqualTo("1");
        assertThat(app.get("/api/export").body()).isEqualTo("2");
    }

    @EnableWebSecurity
    @RestController
    static class Shop {
        @Autowired
        ObjectProvider<TaskRuntime> runtimes;

        @Bean
        static SecurityFilterChain security(HttpSecurity http, UserDetailsService users) {
            return http.httpBasic(Customizer.withDefaults()).authorizeHttpRequests(requests -> requests
                    .requestMatchers(request -> request.getHeader("X-Open") == null
                            && request.getRequestURI().matches("/api/(secured|error)")).authenticated()
                    .anyRequest().permitAll()).build();
        }

        @Bean
        UserDetailsService users() {
            return name -> {
                if (name.equals("refused")) {
                    refused();
                } else if (name.equals("late")) {
                    runtimes.getObject().runScope("lookup", ofMillis(1), _ -> Tasks.sleep(ofHours(1)));
                }
                return User.withUsername(name).password(name.equals("stranger") ? "{noop}x" : "{noop}secret").build();
            };
        }

        @Bean
        static ErrorViewResolver errorPage() {
            return (_, status, _) -> new ModelAndView(
                    (_, _, page) -> page.getWriter().print("<h1>Our page for " + status.value() + "</h1>"));
        }

        @GetMapping("/refused")
        String refused() {
            Limit one = runtimes.getObject().limit("one");
            return one.call(() -> one.call(() -> "nested"));
        }

        @GetMapping("/swallowed")
        ResponseEntity<String> swallowed(String style) {
            if (style.equals("optional")) {
                runtimes.getObject().runScope(
                        "page", scope -> scope.task("extra").optional().spawn(() -> refused()).joinOr(""));
                return ResponseEntity.notFound().build();
            }
            catchThrowable(this::refused);
            return ResponseEntity.status(switch (style) {
                case "status" -> 404;
                case "deliberate" -> 429;
                case "fallback" -> 200;
                default -> throw new ResponseStatusException(HttpStatus.NOT_FOUND);
            }).build();
        }

        @GetMapping("/hang")
        Object hang() throws InterruptedException {
            return waitForever();
        }

        @GetMapping({"/secured", "/report", "/export"})
        long hoursLeft() {
            return Tasks.remaining().map(left -> left.plusMinutes(30).toHours()).orElse(0L);
        }
    }
}
