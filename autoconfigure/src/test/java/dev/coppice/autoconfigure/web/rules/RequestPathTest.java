package dev.coppice.autoconfigure.web.rules;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.http.MappingMatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.mock.web.MockHttpServletMapping;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.web.util.UrlPathHelper;

class RequestPathTest {
    @ParameterizedTest
    @CsvSource({"'', /", "'', /a/../b+c", "'', /a%20b", "'', /a;x=1/b", "'', //a//b", "/, /a", "/shop, /shop",
        "/shop, /shop/", "/shop, /shop/a", "/shop, /SHOP/a", "/sh%6Fp, /sh%6Fp/a"})
    void theRoutedPathIsTheOneThatSpringDecodes(String context, String uri) {
        MockHttpServletRequest request = new MockHttpServletRequest("GET", uri);
        request.setContextPath(context);
        request.setHttpServletMapping(new MockHttpServletMapping("", "/", "dispatcherServlet", MappingMatch.DEFAULT));
        assertThat(new RequestPath(request).routed())
                .isEqualTo(UrlPathHelper.defaultInstance.getPathWithinApplication(request));
    }
}
