package dev.coppice.autoconfigure;

import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.reactive.EnableWebFluxSecurity;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;

/** Spring Security with CSRF on. {@code ann} may change things, and {@code bob} only read. */
public final class Secured {

    private static final UserDetails[] USERS = {
        User.withUsername("ann").password("{noop}secret").roles("OPERATOR").build(),
        User.withUsername("bob").password("{noop}secret").roles("READER").build()};

    private Secured() {}

    @EnableWebSecurity
    public static class Servlets {
        @Bean
        SecurityFilterChain security(HttpSecurity http, Environment environment) {
            if (environment.containsProperty("test.spa")) {
                http.csrf(csrf -> csrf.spa());
            }
            if (!environment.containsProperty("test.basic")) {
                http.formLogin(Customizer.withDefaults());
            }
            return http.httpBasic(Customizer.withDefaults())
                    .userDetailsService(new InMemoryUserDetailsManager(USERS))
                    .authorizeHttpRequests(requests -> requests.requestMatchers("/error").permitAll()
                            .requestMatchers("/actuator/runtimetuning/**").hasRole("OPERATOR")
                            .anyRequest().authenticated()).build();
        }
    }

    @EnableWebFluxSecurity
    public static class Reactive {
        @Bean
        MapReactiveUserDetailsService users() {
            return new MapReactiveUserDetailsService(USERS);
        }
    }
}
