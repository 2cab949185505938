libcore_la_SOURCES += \
	src/capture/capture.c src/capture/capture.h \
	src/capture/frame.c src/capture/frame.h \
	src/capture/keys.c src/capture/keys.h \
	src/capture/pcap.c src/capture/pcap.h
