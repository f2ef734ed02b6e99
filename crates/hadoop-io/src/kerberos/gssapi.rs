//! The few calls of the system's GSSAPI library (RFC 2744) that a client needs.
//!
//! The library is loaded at the first use, so a machine without Kerberos runs everything else.

#![allow(unsafe_code, reason = "it calls a C library")]

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

use super::KerberosError;

const LIBRARY_NAME: &str = "libgssapi_krb5.so.2";

pub(super) const KERBEROS: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02";
pub(super) const SPNEGO: &[u8] = b"\x2b\x06\x01\x05\x05\x02";
const PRINCIPAL_NAME: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01";
const HOST_BASED_NAME: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x01\x04";

/// Mutual authentication, no replays, order, privacy and integrity. The ticket is never delegated.
const FLAGS: u32 = 2 | 4 | 8 | 16 | 32;
const CONTINUE_NEEDED: u32 = 1;
const CREDENTIALS_EXPIRED: u32 = 11 << 16;
const INITIATE: c_int = 1;
const MAJOR_CODE: c_int = 1;
const MINOR_CODE: c_int = 2;

type Handle = *mut c_void;

#[repr(C)]
struct Buffer {
    length: usize,
    value: *const u8,
}

#[repr(C)]
struct Oid {
    length: u32,
    elements: *const u8,
}

#[repr(C)]
struct OidSet {
    count: usize,
    elements: *const Oid,
}

/// Declares the functions. Each also takes a place for the minor status, and returns the major.
macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn(*mut u32, $($parameter),*) -> u32,)*
            _library: Library,
        }

        fn load() -> Result<Functions, libloading::Error> {
            // SAFETY: the library may be loaded at any time, the types are those of RFC 2744, and
            // the pointers are kept together with the library.
            unsafe {
                let library = Library::new(LIBRARY_NAME)?;
                Ok(Functions { $($name: *library.get(stringify!($name))?,)* _library: library })
            }
        }
    };
}

functions! {
    gss_acquire_cred(Handle, u32, *const OidSet, c_int, *mut Handle, *mut Handle, *mut u32);
    gss_delete_sec_context(*mut Handle, *mut Buffer);
    gss_display_status(u32, c_int, *const Oid, *mut u32, *mut Buffer);
    gss_import_name(*const Buffer, *const Oid, *mut Handle);
    gss_init_sec_context(
        Handle, *mut Handle, Handle, *const Oid, u32, u32, Handle, *const Buffer, *mut Handle,
        *mut Buffer, *mut u32, *mut u32
    );
    gss_release_buffer(*mut Buffer);
    gss_release_cred(*mut Handle);
    gss_release_name(*mut Handle);
    gss_unwrap(Handle, *const Buffer, *mut Buffer, *mut c_int, *mut u32);
    gss_wrap(Handle, c_int, u32, *const Buffer, *mut c_int, *mut Buffer);
}

/// The server's name, in one of the two forms that the library takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Name {
    /// `service/host@REALM`, taken as it is.
    Principal(String),
    /// `service@host`, to which `krb5.conf` gives the canonical host and its realm.
    HostBased(String),
}

/// A client's security context. Its errors are the library's own words.
pub(super) struct SecurityContext {
    gss: &'static Functions,
    mechanism: &'static [u8],
    server: Handle,
    context: Handle,
    pub(super) is_established: bool,
}

/// The loaded library.
#[derive(Clone, Copy)]
pub(super) struct Gssapi(&'static Functions);

// SAFETY: the handles belong to no thread, and every use of them takes `&mut self`.
unsafe impl Send for SecurityContext {}

impl Gssapi {
    pub(super) fn load() -> Result<Self, KerberosError> {
        static LOADED: LazyLock<Option<Functions>> = LazyLock::new(|| load().ok());
        LOADED.as_ref().map(Self).ok_or(KerberosError::NoLibrary)
    }

    /// Fails unless the user has a ticket that is still good.
    pub(super) fn check_ticket(self) -> Result<(), KerberosError> {
        let (mechanism, mut ticket) = (Oid::of(KERBEROS), null_mut());
        let (only, mut minor, mut seconds) = (OidSet { count: 1, elements: &mechanism }, 0, 0);
        // SAFETY: each pointer is to a live local or is an optional null, and the credential is
        // released once.
        let major = unsafe {
            let (acquire, none) = (self.0.gss_acquire_cred, null_mut::<c_void>());
            let major = acquire(
                &mut minor,
                none,
                0,
                &only,
                INITIATE,
                &mut ticket,
                null_mut(),
                &mut seconds,
            );
            if !ticket.is_null() {
                (self.0.gss_release_cred)(&mut 0, &mut ticket);
            }
            major
        };
        match (major, seconds) {
            (0, 1..) => Ok(()),
            (0 | CREDENTIALS_EXPIRED, _) => Err(KerberosError::Expired),
            _ => Err(KerberosError::NoTicket(self.0.describe(major, minor))),
        }
    }

    pub(super) fn context(
        self,
        mechanism: &'static [u8],
        name: &Name,
    ) -> Result<SecurityContext, String> {
        let (text, kind) = match name {
            Name::Principal(text) => (Buffer::of(text.as_bytes()), Oid::of(PRINCIPAL_NAME)),
            Name::HostBased(text) => (Buffer::of(text.as_bytes()), Oid::of(HOST_BASED_NAME)),
        };
        let (gss, mut server, mut minor) = (self.0, null_mut(), 0);
        // SAFETY: each pointer is to a live local, and `name` outlives the call.
        match unsafe { (gss.gss_import_name)(&mut minor, &text, &kind, &mut server) } {
            0 => {
                let context = null_mut();
                Ok(SecurityContext { gss, mechanism, server, context, is_established: false })
            }
            major => Err(gss.describe(major, minor)),
        }
    }
}

impl SecurityContext {
    /// Takes the server's token, which is empty at first, and gives the next one to send.
    pub(super) fn step(&mut self, token: &[u8]) -> Result<Vec<u8>, String> {
        let (mechanism, input, mut minor) = (Oid::of(self.mechanism), Buffer::of(token), 0);
        // SAFETY: the handles are our own, and each other pointer is live or an optional null.
        let (major, output) = self.gss.with_output(|output| unsafe {
            (self.gss.gss_init_sec_context)(
                &mut minor,
                null_mut(),
                &mut self.context,
                self.server,
                &mechanism,
                FLAGS,
                0,
                null_mut(),
                &input,
                null_mut(),
                output,
                null_mut(),
                null_mut(),
            )
        });
        self.is_established = major == 0;
        match major {
            0 | CONTINUE_NEEDED => Ok(output),
            _ => Err(self.gss.describe(major, minor)),
        }
    }

    /// The signed message, and whether it is also encrypted.
    pub(super) fn wrap(&mut self, bytes: &[u8], encrypt: bool) -> Result<(Vec<u8>, bool), String> {
        let (input, mut minor, mut is_encrypted) = (Buffer::of(bytes), 0, 0);
        // SAFETY: the handle is our own, and each pointer is live.
        let (major, output) = self.gss.with_output(|output| unsafe {
            let wrap = self.gss.gss_wrap;
            wrap(&mut minor, self.context, encrypt.into(), 0, &input, &mut is_encrypted, output)
        });
        (major == 0)
            .then_some((output, is_encrypted != 0))
            .ok_or_else(|| self.gss.describe(major, minor))
    }

    /// The message, and whether it was encrypted. One that is replayed or out of order is an error.
    pub(super) fn unwrap(&mut self, bytes: &[u8]) -> Result<(Vec<u8>, bool), String> {
        let (input, mut minor, mut is_encrypted) = (Buffer::of(bytes), 0, 0);
        // SAFETY: the handle is our own, and each pointer is live or an optional null.
        let (major, output) = self.gss.with_output(|output| unsafe {
            let unwrap = self.gss.gss_unwrap;
            unwrap(&mut minor, self.context, &input, output, &mut is_encrypted, null_mut())
        });
        (major == 0)
            .then_some((output, is_encrypted != 0))
            .ok_or_else(|| self.gss.describe(major, minor))
    }
}

impl Drop for SecurityContext {
    fn drop(&mut self) {
        // SAFETY: both handles came from the library, and are released once.
        unsafe {
            if !self.context.is_null() {
                (self.gss.gss_delete_sec_context)(&mut 0, &mut self.context, null_mut());
            }
            (self.gss.gss_release_name)(&mut 0, &mut self.server);
        }
    }
}

impl Functions {
    /// The status of `call`, and a copy of what the library left in the buffer that it was given.
    fn with_output(&self, call: impl FnOnce(*mut Buffer) -> u32) -> (u32, Vec<u8>) {
        let mut output = Buffer { length: 0, value: null() };
        let major = call(&mut output);
        if output.value.is_null() {
            return (major, Vec::new());
        }
        // SAFETY: the library has allocated `length` bytes, which are copied and released once.
        unsafe {
            let bytes = std::slice::from_raw_parts(output.value, output.length).to_vec();
            (self.gss_release_buffer)(&mut 0, &mut output);
            (major, bytes)
        }
    }

    /// The minor status is the more exact, where there is one.
    fn describe(&self, major: u32, minor: u32) -> String {
        let text = |status, kind| {
            // SAFETY: each pointer is live or an optional null.
            let (_, text) = self.with_output(|output| unsafe {
                (self.gss_display_status)(&mut 0, status, kind, null(), &mut 0, output)
            });
            String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned()
        };
        let exact = (minor != 0).then(|| text(minor, MINOR_CODE));
        exact
            .filter(|it| !matches!(&**it, "" | "Success"))
            .unwrap_or_else(|| text(major, MAJOR_CODE))
    }
}

impl Buffer {
    fn of(bytes: &[u8]) -> Self {
        Self { length: bytes.len(), value: bytes.as_ptr() }
    }
}

impl Oid {
    fn of(bytes: &'static [u8]) -> Self {
        Self { length: bytes.len() as u32, elements: bytes.as_ptr() }
    }
}
