//! Embree 4, loaded when the benchmark runs so that nothing needs it to build.
//!
//! Its scene has the best build quality, and the watertight test that our own meshes have. Rays in
//! random order are quicker singly than in its packets.

use std::ffi::{OsString, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null;

use hitsense::parry3d::shape::TriMesh;
use hitsense::{Ray, Vec3};

type Handle = *mut c_void;
type Query = unsafe extern "C" fn(Handle, *mut RayHit, *const c_void);

const TRIANGLES: u32 = 0;
const INDEX_BUFFER: u32 = 0;
const VERTEX_BUFFER: u32 = 1;
const UINT3: u32 = 0x5003;
const FLOAT3: u32 = 0x9003;
const HIGH_QUALITY: u32 = 2;
const ROBUST: u32 = 4;

/// `RTCRayHit`, with room for a build that has more levels of instancing.
#[repr(C, align(16))]
struct RayHit {
    origin: [f32; 3],
    near: f32,
    direction: [f32; 3],
    time: f32,
    far: f32,
    mask_id_and_flags: [u32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
    ids: [u32; 11],
}

/// It is never unloaded, since its threads outlive `main`.
pub struct Library(ManuallyDrop<libloading::Library>);

/// A scene of one mesh. It is never freed, since a benchmark ends soon.
pub struct Mesh<'a> {
    scene: Handle,
    intersect: libloading::Symbol<'a, Query>,
    occluded: libloading::Symbol<'a, Query>,
}

impl Library {
    pub fn open(path: OsString) -> Result<Self, libloading::Error> {
        // SAFETY: the user has named this file as Embree, whose initialisers are sound.
        unsafe { libloading::Library::new(path) }.map(ManuallyDrop::new).map(Self)
    }

    pub fn mesh(&self, mesh: &TriMesh) -> Result<Mesh<'_>, libloading::Error> {
        macro_rules! call {
            ($name:ident($($value:expr => $type:ty),*) $(-> $result:ty)?) => {
                self.0.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(stringify!($name).as_bytes())?($($value),*)
            };
        }
        let vertices = Vec::from_iter(
            mesh.vertices().iter().map(|vertex| vertex.to_array().map(f32::to_bits)),
        );
        // SAFETY: the signatures are those of Embree 4's headers, and each buffer has the length that
        // is copied into it.
        unsafe {
            let device = call!(rtcNewDevice(c"threads=1".as_ptr() => *const c_char) -> Handle);
            let scene = call!(rtcNewScene(device => Handle) -> Handle);
            let geometry = call!(rtcNewGeometry(device => Handle, TRIANGLES => u32) -> Handle);
            for (kind, format, rows) in
                [(VERTEX_BUFFER, FLOAT3, &vertices[..]), (INDEX_BUFFER, UINT3, mesh.indices())]
            {
                let buffer = call!(rtcSetNewGeometryBuffer(
                    geometry => Handle, kind => u32, 0 => u32, format => u32, 12 => usize, rows.len() => usize
                ) -> *mut [u32; 3]);
                assert!(!buffer.is_null(), "Embree gave no buffer");
                buffer.copy_from(rows.as_ptr(), rows.len());
            }
            call!(rtcCommitGeometry(geometry => Handle));
            call!(rtcAttachGeometry(scene => Handle, geometry => Handle) -> u32);
            call!(rtcSetSceneBuildQuality(scene => Handle, HIGH_QUALITY => u32));
            call!(rtcSetSceneFlags(scene => Handle, ROBUST => u32));
            call!(rtcCommitScene(scene => Handle));
            Ok(Mesh {
                scene,
                intersect: self.0.get(b"rtcIntersect1")?,
                occluded: self.0.get(b"rtcOccluded1")?,
            })
        }
    }
}

impl Mesh<'_> {
    fn ask(&self, query: Query, ray: &Ray) -> RayHit {
        let mut answer = RayHit {
            origin: ray.from.into(),
            near: 0.0,
            direction: (ray.to - ray.from).into(),
            time: 0.0,
            far: 1.0,
            mask_id_and_flags: [u32::MAX, 0, 0],
            normal: [0.0; 3],
            uv: [0.0; 2],
            ids: [u32::MAX; 11],
        };
        // SAFETY: the scene is committed, and the ray is aligned and initialised.
        unsafe { query(self.scene, &mut answer, null()) };
        answer
    }

    pub fn cast(&self, ray: &Ray) -> Option<(f32, Vec3)> {
        let RayHit { far, normal, ids, .. } = self.ask(*self.intersect, ray);
        (ids[1] != u32::MAX).then(|| (far, Vec3::from(normal).normalize()))
    }

    pub fn any_hit(&self, ray: &Ray) -> bool {
        self.ask(*self.occluded, ray).far < 0.0
    }
}
