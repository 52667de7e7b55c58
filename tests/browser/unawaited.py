"""The browser's asynchronous functions that work/api_table.js leaves out, by reason. A bare name is an interface."""

UNAWAITED = {
    "the page's own code decides when it ends": """
        CustomElementRegistry.whenDefined Observable OfflineAudioContext.resume OfflineAudioContext.suspend
        ReadableStream.cancel ReadableStreamBYOBReader.cancel ReadableStreamDefaultReader.cancel WritableStream
        WritableStreamDefaultWriter""",
    "the page script imitates it": """
        BackgroundFetchManager BackgroundFetchRegistration CookieStoreManager NavigationPreloadManager PaymentManager
        PeriodicSyncManager PushManager PushSubscription Scheduler ServiceWorkerContainer ServiceWorkerRegistration
        SyncManager""",
    "it needs a person's choice, or a device or file that they chose": """
        BeforeInstallPromptEvent BrowserCaptureMediaStreamTrack CaptureController CropTarget DataTransferItem
        Document.exitPictureInPicture DocumentPictureInPicture Element.requestPointerLock EyeDropper FileSystemObserver
        FontData GamepadHapticActuator HID.requestDevice HIDDevice IdentityCredential IdentityProvider IdleDetector
        ImageCapture Ink MediaStreamTrack MIDIPort PaymentRequest PaymentResponse PresentationRequest RemotePlayback
        RestrictionTarget ScreenOrientation Serial.requestPort SerialPort USB.requestDevice USBDevice
        WebGL2RenderingContext.makeXRCompatible WebGLRenderingContext.makeXRCompatible XRFrame XRHitTestResult XRSession
        XRSystem.requestSession DeviceMotionEvent DeviceOrientationEvent""",
    "it needs media, a peer or a model, which a crawl does not load": """
        AudioContext.setSinkId HTMLMediaElement.setMediaKeys HTMLMediaElement.setSinkId HTMLVideoElement
        LanguageDetector LanguageModel MediaKeys MediaKeySession RTCPeerConnection.addIceCandidate RTCRtpReceiver
        RTCRtpSender SpeechRecognition Summarizer SVGImageElement Translator VideoFrame WebTransport""",
    "it serves adverts, reports or a password manager, and shows nothing": """
        CrashReportContext Credential Navigator.clearOriginJoinedAdInterestGroups Navigator.createAuctionNonce
        Navigator.deprecatedReplaceInURN Navigator.deprecatedURNToURL Navigator.getInterestGroupAdAuctionData
        Navigator.joinAdInterestGroup Navigator.leaveAdInterestGroup Navigator.runAdAuction PressureObserver Profiler
        PublicKeyCredential.signalAllAcceptedCredentials PublicKeyCredential.signalCurrentUserDetails
        PublicKeyCredential.signalUnknownCredential""",
}
