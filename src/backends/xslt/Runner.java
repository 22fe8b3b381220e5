import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLDecoder;
import java.net.URLStreamHandler;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.xml.transform.ErrorListener;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/**
 * Runs one transformation after another, with "saxon" or "jdk", so that the JVM starts only once.
 *
 * <p>A request is a line of three percent-encoded paths: stylesheet, source and result. Messages go
 * to standard error. Standard output gets MARK and an exit code once at the start and after each
 * request.
 */
final class Runner {
    private static final String MARK = "\0xmlmin-done ";
    /** The exit code of Saxon's own command after an error. */
    private static final int FAILED = 2;

    private Runner() {}

    public static void main(String[] args) throws Exception {
        URL.setURLStreamHandlerFactory(Runner::offlineHandler);
        Method saxon = args[0].equals("saxon")
                ? Class.forName("net.sf.saxon.Transform").getMethod("main", String[].class)
                : null;
        BlockingQueue<String> requests = readRequests();
        int status = 0;
        while (true) {
            System.err.flush();
            System.out.print(MARK + status + "\n");
            System.out.flush();
            String[] paths = Arrays.stream(requests.take().split(" "))
                    .map(path -> URLDecoder.decode(path, StandardCharsets.UTF_8))
                    .toArray(String[]::new);
            try {
                status = saxon == null ? runXsltc(paths) : runSaxon(saxon, paths);
            } catch (Throwable thrown) {
                thrown.printStackTrace();
                status = 1;
                if (thrown instanceof Error && !(thrown instanceof StackOverflowError)) {
                    // The JVM may be damaged, so the next request gets a new one.
                    Runtime.getRuntime().halt(status);
                }
            }
        }
    }

    /** Reads on a thread of its own, so that even a busy JVM ends when xmlmin does. */
    private static BlockingQueue<String> readRequests() {
        BlockingQueue<String> requests = new LinkedBlockingQueue<>();
        Thread reader = new Thread(() -> {
            try {
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                        .lines()
                        .forEach(requests::add);
            } finally {
                Runtime.getRuntime().halt(0);
            }
        });
        reader.setDaemon(true);
        reader.start();
        return requests;
    }

    private static URLStreamHandler offlineHandler(String protocol) {
        if (!Arrays.asList("http", "https", "ftp", "mailto").contains(protocol)) {
            return null;
        }
        return new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL url) throws IOException {
                throw new IOException("xmlmin keeps the processor offline: " + url);
            }
        };
    }

    private static int runSaxon(Method main, String[] paths) throws Throwable {
        String[] args = {"-quit:off", "-xsl:" + paths[0], "-s:" + paths[1], "-o:" + paths[2]};
        try {
            main.invoke(null, (Object) args);
            return 0;
        } catch (InvocationTargetException wrapper) {
            StackTraceElement[] stack = wrapper.getCause().getStackTrace();
            // With -quit:off this is how Saxon leaves, once it has printed the error.
            if (stack.length > 0 && stack[0].getMethodName().equals("quit")) {
                return FAILED;
            }
            throw wrapper.getCause();
        }
    }

    private static int runXsltc(String[] paths) throws IOException {
        Reporter reporter = new Reporter();
        try (OutputStream result = new FileOutputStream(paths[2])) {
            TransformerFactory factory = TransformerFactory.newDefaultInstance();
            factory.setErrorListener(reporter);
            Transformer transformer = factory.newTransformer(new StreamSource(new File(paths[0])));
            transformer.setErrorListener(reporter);
            transformer.transform(new StreamSource(new File(paths[1])), new StreamResult(result));
        } catch (TransformerException error) {
            if (!reporter.hasFailed) {
                reporter.error(error);
            }
        }
        return reporter.hasFailed ? FAILED : 0;
    }

    /** Without a listener, XSLTC tells only of its last error. */
    private static final class Reporter implements ErrorListener {
        private boolean hasFailed;

        @Override
        public void warning(TransformerException warning) {
            System.err.println(warning.getMessage());
        }

        @Override
        public void error(TransformerException error) {
            hasFailed = true;
            System.err.println("ERROR: " + String.valueOf(error.getMessage()).replace('\n', ' '));
        }

        @Override
        public void fatalError(TransformerException error) throws TransformerException {
            error(error);
            throw error;
        }
    }
}
