/// A field that is serialised as the version of a histogram's form, and refuses any other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "u8", try_from = "u8"))]
pub(crate) struct Version;

impl From<Version> for u8 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u8> for Version {
    type Error = String;

    fn try_from(stored: u8) -> Result<Self, String> {
        if stored == u8::from(Self) {
            Ok(Self)
        } else {
            Err(format!("histograms of version {stored} are not supported"))
        }
    }
}
